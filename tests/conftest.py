from tests.browser import lab as lab
