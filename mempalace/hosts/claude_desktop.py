from mempalace.hosts.base import Host, app_folder, home_folder
from mempalace.hosts.parts import Server


def host() -> Host:
    # The Microsoft Store build keeps its own copy of the settings folder.
    packaged = home_folder("LOCALAPPDATA", "AppData/Local").glob(
        "Packages/Claude_*/LocalCache/Roaming/Claude"
    )
    folder = next(packaged, app_folder("Claude"))
    return Host(
        name="claude-desktop",
        title="Claude Desktop",
        folder=folder,
        parts=[Server(folder / "claude_desktop_config.json")],
        reads_comments=False,
        is_desktop_app=True,
        next_step="Quit it fully and open it again. It has no hooks, so ask it to remember things.",
    )
