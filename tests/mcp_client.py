"""Calls the example CLI through the official MCP client, and prints each protocol version used."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def check(mode):
    server = StdioServerParameters(command=sys.argv[1], args=["mcp", "serve"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert sorted(tools) == ["classify", "commit-message", "git_review", "summarize", "translate"]
        assert tools["translate"].input_schema["required"] == ["language", "input"]

        ticket = await client.call_tool("classify", {"input": "It crashes"})
        assert ticket.structured_content["category"] == "bug"
        assert (await client.call_tool("translate", {"input": "Hi"})).is_error

        assert "fix-issue" in [prompt.name for prompt in (await client.list_prompts()).prompts]
        prompt = await client.get_prompt("fix-issue", {"arguments": "12 'the cache'"})
        assert prompt.messages[0].content.text.startswith("Read issue #12")
        prompt = await client.get_prompt("summarize", {"input": "x", "bullets": "2", "focus": "a\nb"})
        assert "at most 2" in prompt.messages[-1].content.text
        assert "about b," in prompt.messages[-1].content.text
        print(client.protocol_version)


for generation in ["legacy", "auto"]:
    asyncio.run(check(generation))
