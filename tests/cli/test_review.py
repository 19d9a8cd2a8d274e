def test_accepting_a_draft_that_is_not_in_force_says_so(project, engine):
    draft = {"mode": "draft", "kind": "rule", "yaml": "text: Write dates in UTC.\nenabled: false"}
    engine.ask("agent_tool", name="elf", args=draft)
    said = project.elf("review", "--accept", project.json("review")[0]["id"]).output
    assert "`enabled: false`" in said
    assert "in force for you" not in said
