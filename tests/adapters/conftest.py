import json

import pytest

from mmimpute_adapters.cli import main
from support import small


@pytest.fixture
def cli(capsys):
    class Cli:
        def __call__(self, *arguments, status=0):
            assert main([str(each) for each in arguments]) == status, capsys.readouterr().err
            self.out, self.err = capsys.readouterr()
            return self.out

        def json(self, *arguments):
            return json.loads(self(*arguments, "--json"))

        def error(self, *arguments):
            assert self(*arguments, status=2) == ""
            return self.err

    return Cli()


@pytest.fixture
def shop(tmp_path):
    return small().save_mmrec(tmp_path / "données à moi" / "shop")
