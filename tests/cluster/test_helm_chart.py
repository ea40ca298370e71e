"""The Helm chart, as Helm, a real API server with no nodes, Prometheus's promtool and weir itself see it."""

import base64
import http.client
import json
import re
import socket
import ssl
import unittest

import yaml

from harness import ROOT, WeirTest, source
from test_services.base import run
from test_services.kubernetes import Kubernetes
from test_services.prometheus import program

CHART = ROOT / "docker/helm/weir"
NAMESPACE = "streams"
EVERYTHING = {
    "serviceMonitor": {"enabled": True, "labels": {"release": "metrics"}},
    "autoscaling": {"enabled": True, "prometheus": "http://prometheus:9090", "lagRowsPerWorker": 2000000},
    "env": [{"name": "AWS_REGION", "value": "eu-west-1"}],
    "envFrom": [{"secretRef": {"name": "keys"}}],
    "volumes": [{"name": "shared", "persistentVolumeClaim": {"claimName": "shared"}}],
    "volumeMounts": [{"name": "shared", "mountPath": "/shared"}],
}


def definition(group, version, kind):
    """Stands for an operator's own definition, so the server takes any `spec` of that kind."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


def call(*command, text=""):
    done = server.call(*command, text=text)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def setUpModule():
    global server
    server = unittest.enterModuleContext(Kubernetes())
    kinds = [("monitoring.coreos.com", "v1", "ServiceMonitor"), ("keda.sh", "v1alpha1", "ScaledObject")]
    labels = {"pod-security.kubernetes.io/warn": "restricted"}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE, "labels": labels}}
    call("kubectl", "create", "-f", "-", text=yaml.dump_all([namespace, *(definition(*kind) for kind in kinds)]))
    call("kubectl", "wait", "--for=condition=Established", "--timeout=120s", "crd", "--all")


class HelmChartTest(WeirTest):
    def values(self, **values):
        query = {
            "sources": {"events": source(str(self.folder / "in"))},
            "sql": "SELECT k, '{{ .Values }} \"é\"' AS text\nFROM events",
            "checkpoint": str(self.folder / "checkpoint"),
            "sink": {"format": "json", "path": str(self.folder / "out")},
        }
        path = self.write("values.yaml", json.dumps({"queries": {"copy": yaml.dump(query)}} | values))
        return ["--namespace", NAMESPACE, "--values", path]

    def render(self, **values):
        text = call("helm", "template", "clicks", CHART, *self.values(**values)).stdout
        return {item["kind"]: item for item in yaml.safe_load_all(text) if item}

    def test_helm_and_the_api_server_accept_it(self):
        call("helm", "lint", "--strict", CHART, *self.values(**EVERYTHING))
        objects = self.render(**EVERYTHING)
        kinds = {
            "ConfigMap",
            "Secret",
            "Deployment",
            "Service",
            "PodDisruptionBudget",
            "ServiceMonitor",
            "ScaledObject",
        }
        self.assertEqual(set(objects), kinds)
        self.assertNotIn("replicas", objects["Deployment"]["spec"])
        check = ["kubectl", "create", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"]
        call(*check, text=yaml.dump_all(objects.values()))

        pod = objects["Deployment"]["spec"]["template"]["spec"]
        pod["securityContext"]["runAsNonRoot"] = False
        self.assertIn("PodSecurity", server.call(*check, text=yaml.dump(objects["Deployment"])).stderr)
        pod["misspelt"] = 1
        self.assertIn("unknown field", server.call(*check, text=yaml.dump(objects["Deployment"])).stderr)

    def test_an_upgrade_keeps_the_tokens_and_replaces_the_pods(self):
        def installed(**values):
            call("helm", "upgrade", "--install", "kept", CHART, *self.values(**values))
            names = ["secret/weir-kept", "deployment/weir-kept"]
            found = call("kubectl", "get", "--namespace", NAMESPACE, "--output=json", *names).stdout
            secret, deployment = json.loads(found)["items"]
            return secret["data"], deployment["spec"]["template"]["metadata"]["annotations"]

        first, second = installed(), installed(stateMemory="512m")
        self.assertEqual(first[0], second[0])
        self.assertNotEqual(first[1], second[1])

    def test_a_query_without_a_checkpoint_is_refused(self):
        done = server.call("helm", "template", CHART, *self.values(queries={"bare": "sql: SELECT 1"}))
        self.assertIn("the query bare needs a `checkpoint`", done.stderr)

    def test_the_lag_of_all_workers_counts_once(self):
        trigger = self.render(existingSecret="own", **EVERYTHING)["ScaledObject"]["spec"]["triggers"][0]["metadata"]
        self.assertEqual(trigger["threshold"], "2000000")
        series = 'weir_source_lag_rows{{namespace="streams",service="{}",pod="{}",query="q",source="{}"}}'
        lags = [
            ("weir-clicks", 1, "a", 70),
            ("weir-clicks", 2, "a", 70),
            ("weir-clicks", 1, "b", 5),
            ("x", 1, "a", 900),
        ]
        test = {
            "interval": "1m",
            "input_series": [{"series": series.format(*labels), "values": str(lag)} for *labels, lag in lags],
            "promql_expr_test": [{"expr": trigger["query"], "exp_samples": [{"labels": "{}", "value": 75}]}],
        }
        run(program("promtool"), "test", "rules", self.write("lag.yaml", yaml.dump({"tests": [test]})))

    def test_weir_runs_on_the_pods_files_and_answers_its_probes_and_scrapes(self):
        objects = self.render(**EVERYTHING)
        secret = {key: base64.b64decode(value).decode() for key, value in objects["Secret"]["data"].items()}
        pod = objects["Deployment"]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}

        def moved(text):
            return re.sub(r"/etc/weir|/var/lib/weir", rf"{self.folder}\g<0>", text).replace(
                "0.0.0.0:4040", "127.0.0.1:0"
            )

        for volume in pod["volumes"]:
            for kind, data in ("configMap", objects["ConfigMap"]["data"]), ("secret", secret):
                for item in volume.get(kind, {}).get("items", []):
                    self.write(f".{mounts[volume['name']]}/{item['path']}", moved(data[item["key"]]))
        references = [variable for variable in container["env"] if "valueFrom" in variable]
        env = {variable["name"]: secret[variable["valueFrom"]["secretKeyRef"]["key"]] for variable in references}
        self.add({"k": "a"})
        with (self.folder / "log").open("w") as log:
            daemon = self.start(*map(moved, container["args"]), env=env, stderr=log)
        self.wait_until(lambda: self.rows() or daemon.poll() is not None)
        log = (self.folder / "log").read_text()
        self.assertEqual(self.rows(), [{"k": "a", "text": '{{ .Values }} "é"'}], log)
        self.wait_until(lambda: "listening on" in (self.folder / "log").read_text())
        port = int(re.search(r"listening on https://[\d.]+:(\d+)", (self.folder / "log").read_text())[1])

        (scrape,) = objects["ServiceMonitor"]["spec"]["endpoints"]
        trust = ssl.create_default_context(cadata=secret[scrape["tlsConfig"]["ca"]["secret"]["key"]])

        def status(path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            self.addCleanup(connection.close)
            plain = socket.create_connection(("127.0.0.1", port))
            connection.sock = trust.wrap_socket(plain, server_hostname=scrape["tlsConfig"]["serverName"])
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

        for probe in "startupProbe", "livenessProbe", "readinessProbe":
            self.assertEqual(status(container[probe]["httpGet"]["path"]), 200)
        token = secret[scrape["authorization"]["credentials"]["key"]]
        self.assertEqual(status(scrape["path"], Authorization=f"Bearer {token}"), 200)
        self.assertEqual(status(scrape["path"]), 401)
