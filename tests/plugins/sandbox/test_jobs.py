import psutil
import pytest

from openprogram.api import UserError
from openprogram_bash import jobs
from support.model import call
from support.waiting import until
from support.world import is_alive

SERVE = "echo up; until [ -e go ]; do sleep 0.01; done; echo done; mkdir .vscode; exit 3"


def test_a_job_lives_on_and_its_end_is_told(app):
    assert app.call("bash", command=SERVE, background=True).output.startswith("[Job 1: running.]")
    until(lambda: "\nup" in app.send("/jobs 1"))
    (app.cwd / "go").touch()
    until(lambda: app.send("/bg") and len(app.transcript.state.for_model) == 2)
    assert app.transcript.state.published["jobs"] == [
        {"id": 1, "command": SERVE, "status": "failed", "exit_code": 3}
    ]
    assert "done" in app.call("job", id=1).output
    assert "ended: exit 3" in str(app.requests[-1].messages)
    assert ".vscode appeared while job 1 ran" in str(app.requests[-1].messages)
    assert "No new output" in app.call("job", id=1).output


def test_a_job_is_still_in_reach_after_a_rewind(app):
    app.call("bash", command=SERVE, background=True)
    app.send("more")
    app.send("/rewind 2 both --yes")
    assert "running" in app.send("/jobs")
    assert app.send("/jobs stop 1") == "Job 1: stopped."
    until(lambda: app.send("/jobs") and app.transcript.state.for_model)
    assert app.transcript.state.published["jobs"][0]["status"] == "stopped"


def test_a_jobs_end_does_not_make_a_fork_the_latest_session(world, model):
    model.reply(call("bash", command=SERVE, background=True))
    world.run("-p", "--mode", "yolo", "serve")
    (origin,) = world.sessions()
    world.run("tui", "-c", input=f"/fork\n/resume {origin['id']}\nwork\n/jobs stop 1\n")
    world.run("-c", "-p", "next")
    assert "work" in model.said("user")


def test_jobs_are_limited_and_can_be_stopped(app, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 1)

    def start():
        command = "trap 'sleep 0.05 && touch cleaned' TERM; echo up; sleep 600 & wait"
        return app.call("bash", command=command, background=True).output

    start()
    assert "Stop one first" in start()
    assert app.call("job", id=1, stop=True).summary == "job 1 · stopped"
    assert (app.cwd / "cleaned").exists()
    start()
    assert app.send("/jobs stop 2") == "Job 2: stopped."
    with pytest.raises(UserError, match=r"no job 9\. Jobs: 1, 2"):
        app.send("/jobs 9")


def test_a_job_has_the_environment_of_the_window_that_asked(world, model):
    for name, flags in (("first", []), ("second", ["-c"])):
        world.env["WHO"] = name
        model.reply(call("bash", command="touch $WHO; echo up; sleep 600", background=True))
        model.reply("Started.")
        world.run(*flags, "-p", "--mode", "yolo", "go")
        until((world.project / name).exists)


def test_nothing_outlives_a_killed_worker(world, model, home):
    command = "setsid sleep 600 & echo up; sleep 600"
    model.reply(call("bash", command=command, background=True))
    model.reply(call("bash", command=command, background=True, access="full"))
    world.configure('[permissions]\nallow = ["full:bash"]')
    world.tui("--mode", "auto", "go").see("2 jobs")
    family = psutil.Process(world.worker_pid()).children
    until(lambda: sum(each.name() == "sleep" for each in family(recursive=True)) == 4)
    started = family(recursive=True)
    world.end_worker()
    until(lambda: not any(is_alive(each.pid) for each in started))
