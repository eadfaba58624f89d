package example;

/** Inherits the annotation and the tests. */
class BootTest extends BootTests {}
