"""PostgreSQL and an S3-compatible server, each started on loopback for one test process."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psycopg
import pytest

from tests.running import free_port, wait_for

_numbers = itertools.count()


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


class Postgres:
    def __init__(self):
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        if not found:
            missing("PostgreSQL is not installed")
        self._bin, self.port = Path(found).parent, free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="earleaf-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=earleaf", "--auth=trust", "--no-sync", "--encoding=UTF8")
        self.start()

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self._folder, *arguments]
        subprocess.run(command, check=True, user=self._user, cwd="/", stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync=off -N 300"
        self._run("pg_ctl", "start", "-o", options, "-l", self._folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self):
        server, name = f"postgresql://earleaf@127.0.0.1:{self.port}", f"store{next(_numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"create database {name}")
        return f"{server}/{name}"

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


class S3:
    def __init__(self):
        self.port = free_port()
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]
        self._process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_for(lambda: self._put("ready"))

    def _put(self, bucket):
        try:
            with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                connection.request("PUT", f"/{bucket}")
                return connection.getresponse().status == 200
        except ConnectionError:
            return False

    def new_bucket(self):
        """The settings that name it. With keys given, the client asks no other host for any."""
        name = f"photos{next(_numbers)}"
        assert self._put(name)
        return {
            "EARLEAF_STORAGE_URL": f"s3://{name}/farm",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": "us-east-1",
            "NO_PROXY": "127.0.0.1",
        }

    def close(self):
        self._process.kill()
        self._process.wait()
