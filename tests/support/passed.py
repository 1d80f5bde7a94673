"""The plugin behind `--passed`, with which one environment runs what another skipped."""


class PassedTests:
    def __init__(self, path):
        self.path = path
        self.names = set(path.read_text("utf-8").splitlines()) if path.exists() else set()

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if item.nodeid not in self.names]

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed:
            self.names.add(report.nodeid)

    def pytest_sessionfinish(self, session):
        # Under xdist, only the main process has seen every report.
        if not hasattr(session.config, "workerinput"):
            self.path.write_text("\n".join(sorted(self.names)), "utf-8")
