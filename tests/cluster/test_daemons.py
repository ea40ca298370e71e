"""Any worker's API, metrics and web page show the whole query."""

import re
import unittest

import yaml
from cluster_harness import PARTITIONS, WINDOWS, ClusterTest, events, new_broker
from daemon_harness import ADMIN
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from harness import ROOT
from test_services.browser import Browser

ROWS = 800


def setUpModule():
    ClusterTest.broker = unittest.enterModuleContext(new_broker())


class TwoDaemons(ClusterTest):
    def setUp(self):
        super().setUp()
        self.topic = self.new_topic(PARTITIONS)
        self.file = {
            "name": "q",
            "sources": {"events": self.timed(self.topic)},
            "sql": WINDOWS,
            "sink": {"format": "json", "path": "out"},
            "checkpoint": "checkpoint",
            "cluster": self.cluster(),
        }
        self.daemons = [self.serve(f"{name}.yaml", data_dir=name) for name in ("first", "second")]
        for daemon in self.daemons:
            self.logs.append(daemon.log_file)
            daemon.submit(self.file)
        self.await_that(lambda: all(self.shares(daemon) == [2, 2] for daemon in self.daemons))

    def view(self, daemon):
        return daemon.status("q")["outputs"][0].get("cluster", {"members": [], "tasks": []})

    def shares(self, daemon):
        return [len(member["tasks"]) for member in self.view(daemon)["members"]]

    def test_each_shows_the_whole_query(self):
        self.broker.produce(self.topic, events(range(ROWS)))
        for daemon in self.daemons:
            daemon.wait_for("q", input_rows=ROWS, state="running")
            self.await_that(lambda d=daemon: sum(t["state_rows"] for t in self.view(d)["tasks"]) > 0)
            view = self.view(daemon)
            self.assertEqual(view["group"], self.file["cluster"]["group"])
            self.assertTrue(view["worker"].endswith(f":{daemon.process.pid}"))
            self.assertEqual([m["leader"] for m in view["members"]], [0 in m["tasks"] for m in view["members"]])
            partitions = sorted(name for task in view["tasks"] for name in task["partitions"])
            self.assertEqual(partitions, [f"{self.topic}-{number}" for number in range(PARTITIONS)])
            self.assertEqual([task["first_key_group"] for task in view["tasks"]], [0, 64, 128, 192])
            self.assertGreater(view["repartitioned_bytes"], 0)
            self.await_that(lambda d=daemon: d.status("q")["watermark"])  # It comes with the batch after the first.
            stages = daemon.get("/v1/queries/q/plan")["operators"]
            self.assertEqual([(each["name"], each["inputs"]) for each in stages], [("Stage 1", [1]), ("Stage 0", [])])

            schema = yaml.safe_load((ROOT / "server/api/openapi.yaml").read_text())["components"]["schemas"]["Cluster"]
            self.assertCountEqual(view, schema["required"])
            for part in ("members", "tasks"):
                self.assertCountEqual(view[part][0], schema["properties"][part]["items"]["required"])
            metrics = daemon.request("GET", "/metrics").text
            self.assertIn('weir_cluster_members{query="q"} 2', metrics)
            for name in re.findall(r"# TYPE (weir_cluster_\w+)", metrics):
                self.assertIn(f"`{name}`", (ROOT / "docs/cluster.md").read_text())

        browser = self.enterContext(self.enterContext(Browser()).open())
        browser.get(f"{self.daemons[1].url}/#/queries/q")
        self.await_that(lambda: browser.find_elements(By.ID, "token"))
        browser.find_element(By.ID, "token").send_keys(ADMIN, Keys.ENTER)
        shown = [member["name"] for member in view["members"]] + partitions
        text = "return document.querySelector('.cluster')?.textContent ?? ''"
        self.await_that(lambda: all(each in browser.execute_script(text) for each in shown))

    def test_a_changed_query_waits_for_every_worker_and_shows_its_lag(self):
        slow = {"events": self.timed(self.topic, maxOffsetsPerTrigger=8)}
        changed = self.file | {
            "sources": slow,
            "sql": WINDOWS.replace("sum", "max"),
            "trigger": {"processing_time": "1 second"},
        }
        self.daemons[0].request("PUT", "/v1/queries/q", changed)
        self.await_that(lambda: sorted(self.shares(self.daemons[1])) == [0, 2])
        self.broker.produce(self.topic, events(range(ROWS)))
        self.await_that(lambda: "another version" in str(self.daemons[1].status("q")["waiting_for"]))
        self.daemons[1].request("PUT", "/v1/queries/q", changed)
        self.broker.produce(self.topic, events(range(ROWS, 2 * ROWS)))
        self.await_that(lambda: sum(task["lag_rows"] for task in self.view(self.daemons[0])["tasks"]) > ROWS / 2)

        self.daemons[0].wait_for("q", state="running")
        self.await_that(lambda: self.newest() >= 0)
        refused = self.daemons[0].request(
            "PUT", "/v1/queries/q", changed | {"sql": "SELECT id FROM events"}, status=None
        )
        self.assertGreaterEqual(refused.status, 400)

    def test_the_checkpoint_is_deleted_only_with_the_last_worker(self):
        path = "/v1/queries/q?delete_checkpoint=true"
        leads = [
            next(m["leader"] for m in self.view(d)["members"] if m["name"] == self.view(d)["worker"])
            for d in self.daemons
        ]
        leader, follower = self.daemons if leads[0] else reversed(self.daemons)
        self.assertIn("CHECKPOINT_IN_USE", follower.request("DELETE", path, status=None).text)
        leader.request("DELETE", path, status=204)
        self.assertFalse((self.folder / "checkpoint").exists())


if __name__ == "__main__":
    unittest.main()
