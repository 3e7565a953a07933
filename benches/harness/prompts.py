"""The generated prompts and inputs. Each engine gets the same text with its own holes."""

VALUES = {"language": "French", "tone": "formal"}

TEXTS = {
    "plain": "The quick brown fox jumps over the lazy dog, and then it rests for a while.\n",
    "non-ASCII": "Größe, déjà vu, привет мир, 你好世界, こんにちは, مرحبا 🦊 fin.\n",
    "escape-heavy": '{"path":\t"C:\\\\tmp\\\\a",\n"say":\t"\\"hi\\""}\n',
}


def text(size, kind="plain"):
    """About `size` bytes, with no white space at either end."""
    unit = TEXTS[kind].encode()
    return (unit * (size // len(unit) + 1))[:size].decode(errors="ignore").strip()


def name(number):
    return f"task{number:04}"


def body(number, language, tone, input):
    """1 KB of text that no other command shares, around three holes."""
    rules = "".join(
        f"Rule {number}.{rule}: keep names, numbers and the order of the paragraphs as they are.\n"
        for rule in range(12)
    )
    return f"Translate into {language}, in a {tone} tone.\n\n{rules}\n{input}"


def rendered(number, input):
    return body(number, input=input, **VALUES)


def command(number):
    args = "".join(f'[args.{arg}]\nrequired = true\ndescription = "The {arg}"\n' for arg in VALUES)
    template = body(number, "{{ args.language }}", "{{ args.tone }}", "{{ input }}")
    return f'---\ndescription = "Task number {number}"\n{args}---\n{template}\n'


def commands(count):
    return {f"commands/{name(number)}.md": command(number) for number in range(count)}


def call(number):
    """The words that run a command."""
    return [name(number), *(f"--{arg}={value}" for arg, value in VALUES.items())]
