"""Does for BAML's parser what src/main.rs does for ours."""

import json
import sys
import time
import types

from baml_py import BamlRuntime

SOURCE = """
enum Kind {
  Fact
  Task
}
class Note {
  kind Kind
  text string
  hours float
  done bool
}
class Notes {
  notes Note[]
}
function Extract(input: string) -> Notes {
  client "openai/never-called"
  prompt #"{{ input }}"#
}
"""


def main(expected, *paths):
    runtime = BamlRuntime.from_files("baml_src", {"baml_src/main.baml": SOURCE}, {})
    context = runtime.create_context_manager()
    # With no generated classes it gives plain dictionaries, which is its quickest way.
    module = types.ModuleType("empty")
    for path in paths:
        answer, took = open(path).read(), []
        for _ in range(3):
            start = time.perf_counter()
            value = runtime.parse_llm_response(
                "Extract", answer, module, module, module, False, context, None, None, {}
            )
            took.append(time.perf_counter() - start)
        assert value == json.load(open(expected)), path
        print(f"{path}\t{min(took)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
