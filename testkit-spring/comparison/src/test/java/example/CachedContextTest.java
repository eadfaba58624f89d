package example;

/** Runs the same tests as {@link BootTest}, in the context that Spring has cached. */
class CachedContextTest extends BootTests {}
