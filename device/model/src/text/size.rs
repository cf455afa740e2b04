//! Sizes as people read them.

use bytesize::ByteSize;

/// A size in binary units, such as `79.18 GiB` or `8 GiB`.
pub fn size(bytes: u64) -> String {
    format!("{:.2}", ByteSize(bytes).display().iec()).replace(".00 ", " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_drop_empty_decimals() {
        assert_eq!(size(85_017_493_504), "79.18 GiB");
        assert_eq!(size(8 << 30), "8 GiB");
        assert_eq!(size(64), "64 B");
    }
}
