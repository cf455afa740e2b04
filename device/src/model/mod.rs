//! The plain data that a probe or a saved report produces. Nothing here calls a driver.

mod device;
mod driver;
mod ids;
mod inventory;
mod pci;
mod system;
mod value;
mod vendor;
mod version;

pub use device::{Device, Kind};
pub use driver::{Driver, DriverRole, DriverStatus, LoadFault};
pub use inventory::{Inventory, Origin, Platform};
pub use pci::PciAddress;
pub use system::{Controller, DeviceNode, System};
pub use value::{Properties, Value};
pub use vendor::Vendor;
pub use version::Version;

/// Declares an enum whose variants have one fixed name each, in JSON and in text alike.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that reports use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// The variant with this name, in any case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name().eq_ignore_ascii_case(name))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;
