"""Postgres by its URL, and a chat model by its name."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import memagent


class Model(BaseHTTPRequestHandler):
    """Finds one fact in any message."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        facts = json.dumps({"facts": [{"content": "Ana rows.", "importance": 0.8}]})
        body = json.dumps({"choices": [{"message": {"content": facts}, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_named_model_extracts_the_facts() -> None:
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}", "OPENAI_API_KEY": "unused"}
        ana = memagent.open(":memory:", model="openai/scripted", settings=settings).user("ana")
        taken = ana.ingest([{"role": "user", "content": "out on the river again"}])
        server.shutdown()
    assert [fact.content for fact in taken.facts] == ["Ana rows."]


def test_postgres_keeps_memories_between_engines() -> None:
    command, pipe = os.environ["THROWAWAY_POSTGRES"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as postgres:
        assert postgres.stdout
        url = postgres.stdout.readline().strip()
        with memagent.open(url) as engine:
            engine.user("ana").remember("I'm allergic to peanuts")
        with memagent.open(url) as engine:
            assert "peanuts" in engine.user("ana").recall("what should the caterer avoid?").context
