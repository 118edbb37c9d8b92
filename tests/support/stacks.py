import pytest

from tests import ON_POSTGRES

once_for_both = pytest.mark.skipif(not ON_POSTGRES, reason="slow: `make test-production` runs it")
