"""mmimpute's lines in WarpRec's log. A Ray worker finds the logger by its name, once it has imported this."""

import logging

from warprec.utils.logger import logger as warprec_log


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        write = warprec_log.attention if record.levelno >= logging.WARNING else warprec_log.msg
        write(record.getMessage())


LOGGER = logging.getLogger("mmimpute.warprec")
LOGGER.addHandler(_Forward())
LOGGER.setLevel(logging.INFO)
LOGGER.propagate = False
