"""Starting the server as a host would, to prove that what hosts were given works."""

import tempfile

from mempalace.errors import PalaceError
from mempalace.hosts.launch import Launch

_SECONDS = 60


def handshake(launch: Launch) -> int:
    """Gives the number of tools, once the server has also answered a call to `status`."""
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=launch.server[0], args=launch.server[1:], env=launch.variables)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def greet() -> tuple[int, str]:
            with anyio.fail_after(_SECONDS):
                async with Client(stdio_client(server, log), mode="legacy") as client:
                    tools = (await client.list_tools()).tools
                    status = await client.call_tool("mempalace_status", {})
            return len(tools), getattr(status.content[0], "text", "") if status.is_error else ""

        try:
            count, problem = anyio.run(greet)
        except Exception as error:  # The SDK wraps whatever ended the process in exception groups.
            log.seek(0)
            problem = log.read().strip().rpartition("\n")[2] or repr(error)
    if problem:
        raise PalaceError(
            f"The server {launch.server[0]} did not answer: {problem}", "Run `mempalace doctor`."
        )
    return count
