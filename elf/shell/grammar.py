"""Parse a script's conditions, loops, groups and functions with tree-sitter."""

import re
from functools import cache
from typing import TYPE_CHECKING

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.shell.chains import Link, chained, masked, piped
from elf.shell.limits import Budget
from elf.shell.skeleton import KEYWORDS, Skeleton
from elf.shell.syntax import Block, For, Function, Statement, Variable, While, Word

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_COMPOUND = lazy_regex(r"[(){]|\b(?:if|then|for|while|until|do|case)\b")
_SIMPLE = name_set(
    "command declaration_command unset_command variable_assignment variable_assignments"
)
# Recovering from errors takes tree-sitter more than linear time, so it gets no more than this.
_MAX_WORDS = 5000


def statement(skeleton: Skeleton, budget: Budget) -> Statement:
    size = len(skeleton.code.split()) + sum(map(skeleton.code.count, ";&|<>(){}"))
    budget.spend(size)
    if not _COMPOUND.search(skeleton.code):
        return skeleton.flat()
    # tree-sitter rejects `for name do` without a semicolon.
    skeleton = skeleton._replace(code=re.sub(r"(\bfor \w+) (?=do\b)", r"\1;", skeleton.code))
    # And `;&` before `esac`. Since any branch may run, falling through changes nothing.
    skeleton = skeleton._replace(code=skeleton.code.replace(";;&", ";; ").replace(";&", ";;"))
    if size <= _MAX_WORDS:
        from tree_sitter import Parser

        tree = Parser(_bash()).parse(_end_lines(skeleton.code).encode("ascii"))
        if not tree.root_node.has_error:
            return _TreeReader(skeleton, budget).read(tree.root_node)
    budget.saw_errors = True
    return skeleton.flat()


@cache
def _bash() -> "Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def _end_lines(code: str) -> str:
    """Put `;` for each newline that ends a command: after a long pipeline, tree-sitter drops it."""
    lines = []
    for line in code.split("\n"):
        last = re.split(r"[;&|(){}]", line)[-1].split()
        is_open = KEYWORDS.issuperset(last) or "case" in last[:2] or last[0] == "function"
        lines.append(line + ("\n" if is_open else ";"))
    return "".join(lines)


class _TreeReader:
    def __init__(self, skeleton: Skeleton, budget: Budget) -> None:
        self._skeleton = skeleton
        self._budget = budget

    def read(self, node: "Node", end: int = 0) -> Statement:
        """Convert a node. `end` takes in the redirects that follow, and any words after them.

        tree-sitter hangs those on a whole chain or pipeline, though they belong to its last link.
        """
        end = max(end, node.end_byte)
        if node.type in _SIMPLE or node.children[0].type == "file_redirect":
            return self._skeleton.simple(node.start_byte, end)
        with self._budget:
            match node.type:
                case "list":
                    return self._list(node, end)
                case "pipeline":
                    *stages, last = node.named_children
                    return piped([*map(self.read, stages), self.read(last, end)])
                case "negated_command":
                    return masked(self.read(node.named_children[0], end), "!")
                case "redirected_statement":
                    return self.read(node.named_children[0], end)
            redirects = self._skeleton.simple(node.end_byte, end).redirects
            return Block((self._compound(node),), redirects=redirects)

    def _compound(self, node: "Node") -> Statement:
        match node.type:
            case "subshell":
                return Block((self._all(node.children),), "subshell")
            case "if_statement" | "elif_clause":
                return masked(self._if(node), "if")
            case "case_statement":
                return masked(self._case(node), "case")
            case "for_statement":
                return masked(self._for(node), "loop")
            case "while_statement":
                return masked(While(self._all(node.children)), "loop")
            case "function_definition":
                return self._function(node)
        return self._all(node.children)

    def _all(self, nodes: "list[Node]") -> Statement:
        links, operator = [], ""
        for node in nodes:
            if node.child_count:
                links.append(Link(operator, self.read(node)))
            if node.child_count or node.type == "&":
                operator = "&" if node.type == "&" else ";"
        return chained(links, operator)

    def _words(self, nodes: "list[Node]") -> tuple[Word, ...]:
        return self._skeleton.words(nodes[0].start_byte, nodes[-1].end_byte) if nodes else ()

    def _list(self, node: "Node", end: int) -> Statement:
        # A chain nests to the left, as deep as it is long.
        links: list[Link] = []
        while node.type == "list":
            node, operator, right = node.children
            links.append(Link(operator.type, self.read(right, end)))
            end = node.end_byte
            if node.type == "redirected_statement" and node.children[0].type == "list":
                node = node.children[0]
        return chained([Link("", self.read(node, end)), *reversed(links)])

    def _if(self, node: "Node") -> Statement:
        children = node.children
        then = [child.type for child in children].index("then")
        clauses = [child for child in children if child.type.endswith("_clause")]
        body = [child for child in children[then:] if not child.type.endswith("_clause")]
        branches = [self._all(body), *map(self.read, clauses)]
        return Block((self._all(children[:then]), *(Block((b,), "branch") for b in branches)))

    def _case(self, node: "Node") -> Statement:
        cases = [child for child in node.children if child.type == "case_item"]
        # The subject and the patterns are expanded like a loop's list, and may run a substitution.
        values = (self._words(each.children_by_field_name("value")) for each in (node, *cases))
        subject = For("", tuple(word for words in values for word in words), Block(()))
        items = [case.children for case in cases]
        bodies = [item[[child.type for child in item].index(")") :] for item in items]
        return Block((subject, *(Block((self._all(body),), "branch") for body in bodies)))

    def _for(self, node: "Node") -> Statement:
        [name] = self._words(node.children_by_field_name("variable"))
        values = self._words(node.children_by_field_name("value"))
        body = self._all(node.children_by_field_name("body"))
        if name.source.startswith("(("):
            return For("", (name,), body)
        return For(name.source, values or (Word((Variable("@", quoted=True),)),), body)

    def _function(self, node: "Node") -> Statement:
        [name] = self._words(node.children_by_field_name("name"))
        [body] = node.children_by_field_name("body")
        redirects = self._skeleton.simple(body.end_byte, node.end_byte).redirects
        return Function(name.source, Block((self.read(body),), redirects=redirects))
