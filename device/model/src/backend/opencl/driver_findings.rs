//! OpenCL drivers that do not load.

use super::leaving_out::how_to_run_without;
use crate::data::{Driver, DriverStatus, Inventory, LoadFault};
use crate::finding::Explanation;
use crate::text::shell_word;

pub(super) fn explain(driver: &Driver, inventory: &Inventory) -> Option<Explanation> {
    let Driver { name, message, .. } = driver;
    let without = how_to_run_without(&[driver], inventory).unwrap_or_default();
    if driver.status == DriverStatus::Crashed
        && driver.load_fault == Some(LoadFault::NeedsNewerLoader)
    {
        return Some(Explanation {
            evidence: Vec::new(),
            code: "driver-crashed",
            message: format!("The driver {name} {message}."),
            fix: format!("Update the ICD loader; ocl-icd 2.3.4 is new enough. {without}"),
        });
    }
    let library = driver.library.as_ref().filter(|_| driver.status == DriverStatus::Failed)?;
    // A library that a variable names directly has no ICD file.
    let source = driver.variable.as_ref().filter(|_| name == library).unwrap_or(name);
    Some(match driver.load_fault? {
        LoadFault::StrayCharacters => Explanation {
            evidence: Vec::new(),
            code: "icd-library-missing",
            message: format!(
                "{name} has a blank, a carriage return, a byte order mark or an extra line that the loader takes for part of the library's name."
            ),
            fix: format!("Run `echo {} | sudo tee {}`.", shell_word(library), shell_word(name)),
        },
        LoadFault::MissingLibrary => Explanation {
            evidence: Vec::new(),
            code: "icd-library-missing",
            message: format!(
                "{source} names the library {library}, which does not exist: {message}."
            ),
            fix: format!("Reinstall the driver that provides it, or correct the path. {without}"),
        },
        LoadFault::WrongArchitecture => Explanation {
            evidence: Vec::new(),
            code: "icd-wrong-architecture",
            message: format!(
                "{source} names the library {library}, which was built for another architecture: {message}."
            ),
            fix: format!("Install the driver's build for this architecture. {without}"),
        },
        LoadFault::MissingDependency => Explanation {
            evidence: Vec::new(),
            code: "icd-dependency-missing",
            message: format!(
                "{source} names the library {library}, which lacks a dependency: {message}."
            ),
            fix: format!(
                "Install the package with the library that the message names; `ldd -r {}` lists all that is missing. {without}",
                shell_word(library)
            ),
        },
        _ => return None,
    })
}
