"""Libraries that pull in dozens of others are loaded at first use, and not at every start."""

from harness import WeirTest


class LinkingTest(WeirTest):
    # A call of a function that its library's header does not list with WEIR_LAZY_FUNCTION links the library again.
    def test_client_libraries_are_not_loaded_at_the_start(self):
        loaded = self.weir(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
        self.assertIn("libc.so", loaded)
        for library in ("libcurl", "librdkafka", "libpq"):
            self.assertNotIn(library, loaded)
