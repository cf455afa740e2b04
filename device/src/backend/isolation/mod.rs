//! Finding which of the drivers behind one loader crash, hang or conflict.
