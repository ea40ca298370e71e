"""Kubernetes' API server over etcd, with kubectl and Helm, from conda-forge. It has no nodes, so it runs nothing."""

import secrets
import subprocess
from pathlib import Path

from test_services.base import HOST, Service, conda_install, free_port, run

PACKAGES = ("kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "kubernetes-helm=4.2.0", "etcd=3.4.16")


class Kubernetes(Service):
    def __init__(self) -> None:
        super().__init__()
        self.port, self.etcd_port, self.etcd_peer_port = free_port(), free_port(), free_port()

    @classmethod
    def install(cls) -> Path:
        return conda_install("kubernetes", *PACKAGES) / "bin"

    def prepare(self) -> None:
        token = secrets.token_hex()
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        run("openssl", "ecparam", "-genkey", "-noout", "-name", "prime256v1", "-out", self.folder / "accounts.key")
        (self.folder / "kubeconfig").write_text(
            "{apiVersion: v1, kind: Config, current-context: test,\n"
            " contexts: [{name: test, context: {cluster: test, user: admin}}],\n"
            f" users: [{{name: admin, user: {{token: '{token}'}}}}],\n"
            f" clusters: [{{name: test, cluster: {{server: 'https://{HOST}:{self.port}',\n"
            "   certificate-authority: certificates/apiserver.crt}}]}\n"
        )

    def start(self) -> None:
        programs = self.install()
        clients, peers = f"http://{HOST}:{self.etcd_port}", f"http://{HOST}:{self.etcd_peer_port}"
        etcd = {
            "data-dir": "etcd",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        self.spawn([programs / "etcd", *(f"--{name}={value}" for name, value in etcd.items())])
        self.wait_for_port(self.etcd_port)
        server = {
            "etcd-servers": clients,
            "bind-address": HOST,
            "advertise-address": HOST,
            "secure-port": self.port,
            "endpoint-reconciler-type": "none",  # It refuses a loopback address.
            "cert-dir": "certificates",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "test",
            "service-account-key-file": "accounts.key",
            "service-account-signing-key-file": "accounts.key",
            "service-cluster-ip-range": "10.0.0.0/24",
        }
        self.spawn([programs / "kube-apiserver", *(f"--{name}={value}" for name, value in server.items())])
        self.wait_for_port(self.port)
        self.wait_until(lambda: self.call("kubectl", "get", "--raw", "/readyz").returncode == 0)

    def settings(self) -> dict[str, str]:
        return {"KUBECONFIG": str(self.folder / "kubeconfig")}

    def call(self, program: str, *arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
        """Runs `kubectl` or `helm` against this server alone, with `text` as its input."""
        environment = self.settings() | {"HOME": str(self.folder)}
        command = [self.install() / program, *arguments]
        return subprocess.run(command, env=environment, input=text, capture_output=True, text=True)
