//! Drivers that crash, hang or conflict behind one loader.
