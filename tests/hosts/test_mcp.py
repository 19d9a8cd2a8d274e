import asyncio
import os

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from elf.runtime.tools.schemas import tool_schemas
from tests.support.project import ELF


@pytest.mark.slow
def test_a_real_client_lists_and_calls_the_tools(project):
    program, *arguments = *ELF, "mcp"
    server = StdioServerParameters(
        command=program, args=arguments, cwd=project.root, env=os.environ
    )

    async def converse(session):
        async def call(name, **given):
            result = await session.call_tool(name, given)
            return result.is_error, "\n".join(part.text for part in result.content)

        await session.initialize()
        tools = (await session.list_tools()).tools
        listed = {t.name: {"description": t.description, **t.input_schema} for t in tools}
        assert listed == {name: {"type": "object", **s} for name, s in tool_schemas().items()}
        assert [t.name for t in tools if t.annotations.read_only_hint] == ["mem_search"]

        await call("mem_save", text="The café's ledger is exported nightly.")
        project.entry("memories/late.yaml", "text: The ledger was added while it ran.")
        is_error, found = await call("mem_search", query="ledger")
        assert (is_error, "café" in found, "while it ran" in found) == (False, True, True)
        assert "Tell the user" in (await call("elf", mode="add-rule", text="Use cents."))[1]
        for name, given in (("elf", {"mode": "nonsense"}), ("mem_save", {}), ("other", {})):
            assert (await call(name, **given))[0], name

    async def connect():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await converse(session)

    asyncio.run(connect())
    assert [entry["text"] for entry in project.json("list", "rule")] == ["Use cents."]
    assert "No hook has ever fired" in project.elf("doctor").stdout
