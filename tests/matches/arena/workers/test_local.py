import signal

from matches.arena.workers.jobs import Job
from matches.arena.workers.local import local_workers


def test_workers_run_where_signals_cannot_be_blocked_and_leave_ctrl_c_to_the_runner(monkeypatch):
    monkeypatch.delattr(signal, "pthread_sigmask")
    monkeypatch.setattr("multiprocessing.resource_tracker._HAVE_SIGMASK", False)
    jobs = [("interrupted", Job(signal.raise_signal, signal.SIGINT)), ("next", Job(abs, -3))]
    with local_workers(1) as workers:
        assert dict(workers.run(jobs)) == {"interrupted": None, "next": 3}
