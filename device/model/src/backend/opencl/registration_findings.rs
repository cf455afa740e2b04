//! How OpenCL's drivers are registered, and whether the loader gets to see them.

use std::path::Path;

use super::registration::{DEFAULT_FOLDER, FILENAMES, VENDORS, same_library};
use crate::data::{Backend, Driver, DriverRole, DriverStatus, LoadFault, Vendor};
use crate::finding::{Examination, Severity};
use crate::text::shell_word;

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    if !inventory.backends.contains(&Backend::OpenCl) || inventory.truncated {
        return;
    }
    let drivers = || inventory.drivers.iter().filter(|driver| driver.backend == Backend::OpenCl);
    let loader = drivers().find(|driver| driver.role == DriverRole::Loader);
    let icds = || drivers().filter(|driver| driver.role == DriverRole::Driver);
    let loader_works = loader.is_none_or(|loader| loader.status == DriverStatus::Ok);
    let no_loader = loader.filter(|loader| loader.status == DriverStatus::Absent);
    let own_folder = loader.and_then(|loader| loader.folder.as_deref());
    let folder = own_folder.unwrap_or(DEFAULT_FOLDER);
    // Having no OpenCL is a choice, unless a GPU goes unused for it.
    let severity = if examination.missing.is_empty() { Severity::Note } else { Severity::Warning };

    let nvidia_through = |backend| {
        inventory
            .devices
            .iter()
            .any(|device| device.backend == backend && device.maker() == Some(Vendor::Nvidia))
    };
    let wsl = inventory.system.wsl == Some(true);
    if wsl && nvidia_through(Backend::Cuda) && !nvidia_through(Backend::OpenCl) {
        let message = "Under WSL2 CUDA works, but NVIDIA's OpenCL does not exist.".to_owned();
        let fix = "Use the CUDA device, or run OpenCL programs on Windows itself. Do not install a Linux NVIDIA driver in WSL.".to_owned();
        examination.report(
            Severity::Note,
            "wsl-no-opencl",
            message,
            vec!["the kernel is Microsoft's".to_owned()],
            fix,
        );
    } else if let Some(loader) = no_loader {
        let fix = match examination.is_on("linux") {
            true => {
                "Install one (Debian: `apt install ocl-icd-libopencl1`; Fedora and Arch: the package ocl-icd)."
            }
            false => "Install the GPU maker's driver, which brings one.",
        };
        let message = "There is no OpenCL ICD loader, so no OpenCL device can be used.".to_owned();
        examination.report(
            severity,
            "opencl-loader-missing",
            message,
            vec![loader.message.clone()],
            fix.to_owned(),
        );
    } else if inventory.platforms.is_empty() && icds().next().is_none() && loader_works {
        let folder = inventory.system.variables.get(VENDORS);
        let evidence = folder.map_or("the loader offers no platform".to_owned(), |folder| {
            format!("{VENDORS}={folder} leads to no ICD file")
        });
        let unset = if folder.is_some() {
            format!("Run `unset {VENDORS}`, or install")
        } else {
            "Install".to_owned()
        };
        let fix = format!(
            "{unset} the GPU maker's OpenCL driver, or PoCL for the CPU (Debian: `apt install pocl-opencl-icd`)."
        );
        examination.report(
            severity,
            "opencl-no-icds",
            "No OpenCL driver is registered.".to_owned(),
            vec![evidence],
            fix,
        );
    }

    let never_loaded: Vec<_> =
        icds().filter(|driver| driver.load_fault == Some(LoadFault::NeverLoaded)).collect();
    if !never_loaded.is_empty() {
        let names: Vec<_> = never_loaded.iter().map(|driver| driver.name.as_str()).collect();
        let mut evidence = vec![format!(
            "loader: {}",
            loader.and_then(|it| it.path.as_deref()).unwrap_or("unknown")
        )];
        evidence
            .extend(own_folder.map(|folder| format!("its own folder of ICD files is {folder}")));
        examination.report(
            severity,
            "icd-never-loaded",
            format!("This ICD loader never loaded {}.", names.join(", ")),
            evidence,
            fix_for_never_loaded(&names, own_folder),
        );
    }

    for driver in icds() {
        let name = &driver.name;
        // A library that is named in a file and in a variable serves two kinds of loader.
        if let Some(original) = driver
            .duplicate_of
            .as_ref()
            .filter(|original| original.ends_with(".icd") && name.ends_with(".icd"))
        {
            let message = format!(
                "{name} registers the same driver as {original}, so some programs list its devices twice."
            );
            let evidence =
                driver.library.iter().map(|library| format!("library: {library}")).collect();
            examination.report(
                Severity::Warning,
                "icd-duplicate",
                message,
                evidence,
                format!("Run `sudo rm {}`.", shell_word(name)),
            );
        }
        if let Some(variable) = driver
            .variable
            .as_ref()
            .filter(|_| loader_works && driver.status == DriverStatus::Absent)
            .filter(|_| driver.load_fault != Some(LoadFault::NeverLoaded))
        {
            let value = inventory.system.variables.get(variable).map_or("", String::as_str);
            let loader = loader.and_then(|loader| loader.path.as_deref()).unwrap_or("unknown");
            let message = format!(
                "{name} is registered only through {variable}, which this ICD loader ignores in this form."
            );
            let evidence = vec![format!("{variable}={value}"), format!("loader: {loader}")];
            examination.report(
                Severity::Warning,
                "icd-variable-ignored",
                message,
                evidence,
                fix_for_ignored(driver, variable, value, folder),
            );
        }
    }
    for library in inventory.system.unregistered_libraries.iter().filter(|_| !wsl) {
        // The loader's own folder may name it.
        if icds().filter_map(|driver| driver.library.as_ref()).any(|it| same_library(it, library)) {
            continue;
        }
        let message =
            format!("The OpenCL driver {library} is installed, but no ICD file names it.");
        examination.report(
            Severity::Warning,
            "icd-not-registered",
            message,
            vec![format!("nothing in {folder} names it")],
            how_to_register(library, folder),
        );
    }
}

fn fix_for_never_loaded(files: &[&str], own_folder: Option<&str>) -> String {
    let Some(folder) = own_folder else {
        return format!(
            "If it was built for another folder, run `export {VENDORS}={DEFAULT_FOLDER}/`."
        );
    };
    let files: Vec<_> = files.iter().map(|file| shell_word(file)).collect();
    let folder = shell_word(&format!("{folder}/")).to_string();
    format!(
        "To use them with this loader, run `mkdir -p {folder} && cp -n {} {folder}`.",
        files.join(" ")
    )
}

fn fix_for_ignored(driver: &Driver, variable: &str, value: &str, folder: &str) -> String {
    let file = shell_word(&driver.name);
    match variable {
        FILENAMES => how_to_register(&driver.name, folder),
        VENDORS if value.is_empty() => format!("Run `unset {VENDORS}`."),
        _ if driver.name.ends_with(".icd") && driver.name != value && !value.ends_with(".icd") => {
            format!(
                "Name the folder with a final slash: `export {VENDORS}={}`.",
                shell_word(&format!("{}/", value.trim_end_matches('/')))
            )
        }
        _ if driver.name.ends_with(".icd") => format!(
            "This loader takes only a folder: `d=$(mktemp -d) && cp {file} \"$d\" && export {VENDORS}=\"$d/\"`."
        ),
        _ => format!(
            "This loader takes libraries from another variable: `export {FILENAMES}={file}`."
        ),
    }
}

fn how_to_register(library: &str, folder: &str) -> String {
    let file_name =
        Path::new(library).file_name().and_then(|name| name.to_str()).unwrap_or(library);
    let stem = file_name.trim_start_matches("lib").split(['.', '-']).next().unwrap_or("vendor");
    let file = shell_word(&format!("{folder}/{stem}.icd"));
    format!(
        "Register it, as root: `mkdir -p {} && echo {} > {file}`.",
        shell_word(folder),
        shell_word(library)
    )
}
