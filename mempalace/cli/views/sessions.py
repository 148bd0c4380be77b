"""Sessions in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("sessions")
def _sessions(result: Json) -> Lines:
    for session in result["sessions"]:
        ended = session["ended"][:16].replace("T", " ")
        yield Text.assemble((f"{ended}  {session['wing']}  ", "bold cyan"), (session["title"], "bold"))
        about = [session["host"], session["branch"], counted(session["turns"], "turn"), session["session_id"]]
        yield Text("  " + ", ".join(filter(None, about)), "dim")
        if session["files"]:
            more = f" and {session['more_files']} more" if "more_files" in session else ""
            yield f"  Changed: {', '.join(session['files'])}{more}"
        yield from (f"  To do: {item}" for item in session.get("open", []))
        if session["last_words"] and "turns" not in result:
            yield f"  {session['last_words']}"
        yield ""
    for turn in result.get("turns", []):
        yield Text.assemble((turn["prompt"], "bold"), "  ", (turn["drawer_id"], "dim"))
        if turn["last_words"]:
            yield f"  {turn['last_words']}"
        if "files" in turn:
            yield Text(f"  Changed: {', '.join(turn['files'])}", "dim")
    yield from notices(result, "dim")
