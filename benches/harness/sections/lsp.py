"""An edit in the language server, in a small folder and in a large one."""

from .. import cargo, prompts
from ..files import WORK, write_tree
from ..lsp import Editor
from ..measure import race, require
from ..report import at_most, print_table, seconds

ROUNDS = 200


def editor(count):
    root = write_tree(WORK / "lsp" / str(count), prompts.commands(count))
    return Editor(cargo.tool(), root / "commands" / f"{prompts.name(0)}.md")


def mistype(editor):
    """Makes a typo, and takes it back outside the timing."""
    text = prompts.command(0)
    cost, found = editor.edit(text.replace("{{ args.language", "{{ args.langauge"))
    require(len(found) == 1 and "`language`?" in found[0], f"the server missed a typo: {found}")
    require(not editor.edit(text)[1], "the server kept a diagnostic")
    return cost


def run():
    with editor(10) as small, editor(1000) as large:
        editors = {10: small, 1000: large}
        costs = race({count: lambda it=it: mistype(it) for count, it in editors.items()}, ROUNDS)
    rows = [
        [f"{count:,}", seconds(it.opening.wall), seconds(costs[count].wall)]
        for count, it in editors.items()
    ]
    print_table("The language server", ["Commands", "Opening a file", "An edit"], rows)
    return [at_most("An edit: 1,000 commands over 10", costs[1000].wall / costs[10].wall, 1.5)]
