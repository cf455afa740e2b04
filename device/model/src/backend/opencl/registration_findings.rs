//! How OpenCL's drivers are registered, and whether the loader gets to see them.

use std::collections::BTreeMap;
use std::path::Path;

use super::registration::{DEFAULT_FOLDER, FILENAMES, VENDORS, same_library};
use crate::advice::Software;
use crate::backend::Serves;
use crate::data::{
    Backend, Controller, Driver, DriverRole, DriverStatus, Inventory, LoadFault, System, Vendor,
};
use crate::finding::{Examination, Explanation, Severity};
use crate::text::shell_word;

/// More than a machine has. It bounds the work on a forged report.
const MOST_DRIVERS: usize = 64;

const LOADER: Software = Software {
    name: "an OpenCL ICD loader",
    debian: Some("ocl-icd-libopencl1"),
    fedora: Some("ocl-icd"),
    arch: Some("ocl-icd"),
};
const POCL: Software = Software {
    name: "PoCL",
    debian: Some("pocl-opencl-icd"),
    fedora: Some("pocl"),
    arch: Some("pocl"),
};

fn loader(inventory: &Inventory) -> Option<&Driver> {
    inventory
        .drivers
        .iter()
        .find(|it| it.backend == Backend::OpenCl && it.role == DriverRole::Loader)
}

pub(super) fn missing_loader(inventory: &Inventory) -> Option<&Driver> {
    loader(inventory).filter(|loader| loader.status == DriverStatus::Absent)
}

fn icds(inventory: &Inventory) -> impl Iterator<Item = &Driver> {
    let drivers = inventory.drivers.iter();
    drivers
        .filter(|it| it.backend == Backend::OpenCl && it.role == DriverRole::Driver)
        .take(MOST_DRIVERS)
}

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    // Where a GPU is missing, its own finding says what to install.
    if examination.missing.is_empty()
        && let Some(cause) = no_opencl(inventory)
    {
        examination.tell(Severity::Note, cause);
    }
    for Unseen { severity, cause, .. } in unseen_drivers(inventory) {
        examination.tell(severity, cause);
    }
    check_duplicates(examination);
}

/// What keeps the loader from a driver that is installed for this GPU.
pub(super) fn keeping_from(gpu: &Controller, inventory: &Inventory) -> Option<Explanation> {
    if icds(inventory).any(|driver| driver.is_for(gpu, inventory))
        && let Some(loader) = missing_loader(inventory)
    {
        return Some(no_loader(loader, &inventory.system));
    }
    let is_for_it = |unseen: &Unseen| unseen.serves.iter().any(|serves| serves.includes(gpu));
    unseen_drivers(inventory).into_iter().find(is_for_it).map(|unseen| unseen.cause)
}

fn no_loader(loader: &Driver, system: &System) -> Explanation {
    let message = "There is no OpenCL ICD loader, so no OpenCL device can be used.";
    Explanation::new("opencl-loader-missing", message, system.how_to_install(&LOADER))
        .with_evidence([loader.message.clone()])
}

/// Having no OpenCL is a choice, so none of these is more than a note.
fn no_opencl(inventory: &Inventory) -> Option<Explanation> {
    let system = &inventory.system;
    let has_nvidia_through = |backend| {
        inventory.gpus().any(|gpu| gpu.backend == backend && gpu.maker() == Some(Vendor::Nvidia))
    };
    if system.wsl == Some(true)
        && has_nvidia_through(Backend::Cuda)
        && !has_nvidia_through(Backend::OpenCl)
    {
        let cause = Explanation::new(
            "wsl-no-opencl",
            "Under WSL2 CUDA works, but NVIDIA's OpenCL does not exist.",
            "Use the CUDA device, or run OpenCL programs on Windows itself. Do not install a Linux NVIDIA driver in WSL.",
        );
        return Some(cause.with_evidence(["the kernel is Microsoft's".to_owned()]));
    }
    if let Some(loader) = missing_loader(inventory) {
        return Some(no_loader(loader, system));
    }
    let loader_works = loader(inventory).is_none_or(|loader| loader.status == DriverStatus::Ok);
    let has_platforms = inventory.platforms.iter().any(|it| it.backend == Backend::OpenCl);
    if has_platforms || icds(inventory).next().is_some() || !loader_works {
        return None;
    }
    let mut fix = "A GPU needs its maker's OpenCL driver.".to_owned();
    if system.is_on("linux") {
        fix = format!("{fix} The CPU needs PoCL. {}", system.how_to_install(&POCL));
    }
    let mut evidence = "the loader offers no platform".to_owned();
    if system.variables.contains_key(VENDORS) {
        evidence = format!("{} leads to no ICD file", system.setting(VENDORS));
        fix = format!("Run `{}` to use the usual folder. {fix}", system.command_to_unset(VENDORS));
    }
    let cause = Explanation::new("opencl-no-icds", "No OpenCL driver is registered.", fix);
    Some(cause.with_evidence([evidence]))
}

/// Drivers that are installed, and that the loader does not get to see.
struct Unseen {
    /// How much it matters if it costs no GPU.
    severity: Severity,
    cause: Explanation,
    serves: Vec<Serves>,
}

fn unseen_drivers(inventory: &Inventory) -> Vec<Unseen> {
    let system = &inventory.system;
    let loader = loader(inventory);
    let loader_line =
        loader.and_then(|loader| loader.path.as_ref()).map(|path| format!("loader: {path}"));
    let serves =
        |drivers: &[&Driver]| drivers.iter().filter_map(|it| it.serves(inventory)).collect();
    let mut found = Vec::new();

    let (never_loaded, others): (Vec<&Driver>, Vec<&Driver>) =
        icds(inventory).partition(|driver| driver.load_fault == Some(LoadFault::NeverLoaded));
    if !never_loaded.is_empty() {
        let own_folder = loader.and_then(|loader| loader.folder.as_deref());
        let cause = Explanation::new(
            "icd-never-loaded",
            format!("This ICD loader never loaded {}.", names(&never_loaded)),
            fix_for_never_loaded(&never_loaded, own_folder),
        )
        .with_evidence(loader_line.clone())
        .with_evidence(own_folder.map(|it| format!("its own folder of ICD files is {it}")));
        found.push(Unseen { severity: Severity::Note, cause, serves: serves(&never_loaded) });
    }

    let loader_works = loader.is_none_or(|loader| loader.status == DriverStatus::Ok);
    let mut ignored: BTreeMap<&str, Vec<&Driver>> = BTreeMap::new();
    for driver in others.iter().filter(|it| loader_works && it.status == DriverStatus::Absent) {
        if let Some(variable) = &driver.variable {
            ignored.entry(variable).or_default().push(driver);
        }
    }
    for (variable, drivers) in ignored {
        let verb = if drivers.len() == 1 { "is" } else { "are" };
        let message = format!(
            "{} {verb} registered only through {variable}, which this ICD loader ignores in this form.",
            names(&drivers)
        );
        let fix = fix_for_ignored(&drivers, variable, inventory);
        let cause = Explanation::new("icd-variable-ignored", message, fix)
            .with_evidence([system.setting(variable)])
            .with_evidence(loader_line.clone());
        found.push(Unseen { severity: Severity::Warning, cause, serves: serves(&drivers) });
    }

    let libraries = system.unregistered_libraries.iter().take(MOST_DRIVERS);
    for library in libraries.filter(|_| system.wsl != Some(true)) {
        // The loader's own folder may name it.
        if icds(inventory).filter_map(|it| it.library.as_ref()).any(|it| same_library(it, library))
        {
            continue;
        }
        let serves = Serves::by_name(library);
        let cause = Explanation::new(
            "icd-not-registered",
            format!("The OpenCL driver {library} is installed, but no ICD file names it."),
            format!("Register it, as root: `{}`.", command_to_register(&[library], inventory)),
        )
        .with_evidence([format!("nothing in {} names it", folder_in_use(inventory))]);
        // Container runtimes bring NVIDIA's library whether the image has OpenCL or not.
        let has_no_opencl = system.is_sandboxed() && missing_loader(inventory).is_some();
        let has_no_hardware =
            serves.and_then(Serves::maker).is_some_and(|it| inventory.lacks_gpus_of(it));
        if !has_no_opencl && !has_no_hardware {
            found.push(Unseen {
                severity: Severity::Warning,
                cause,
                serves: Vec::from_iter(serves),
            });
        }
    }
    found
}

fn names(drivers: &[&Driver]) -> String {
    drivers.iter().map(|driver| driver.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn shell_words(drivers: &[&Driver]) -> String {
    drivers.iter().map(|driver| shell_word(&driver.name)).collect::<Vec<_>>().join(" ")
}

fn check_duplicates(examination: &mut Examination) {
    let inventory = examination.inventory;
    let mut copies: BTreeMap<&str, Vec<&Driver>> = BTreeMap::new();
    for driver in icds(inventory).filter(|driver| driver.name.ends_with(".icd")) {
        // A library that is named in a file and in a variable serves two kinds of loader.
        if let Some(original) = driver.duplicate_of.as_ref().filter(|it| it.ends_with(".icd")) {
            // A second file for a library that is itself a copy of another.
            let named = icds(inventory).find(|it| it.name == *original);
            let first = named.and_then(|it| it.duplicate_of.as_ref());
            let first = first.filter(|it| it.ends_with(".icd")).unwrap_or(original);
            copies.entry(first).or_default().push(driver);
        }
    }
    for (original, copies) in copies {
        // A broken driver's own finding names its copies.
        if icds(inventory).any(|it| it.name == original && it.status != DriverStatus::Ok) {
            continue;
        }
        let verb = if copies.len() == 1 { "registers" } else { "register" };
        let message = format!(
            "{} {verb} the same driver as {original}, so some programs list its devices more than once.",
            names(&copies)
        );
        let commands: Vec<String> =
            copies.iter().map(|copy| inventory.system.command_to_disable(&copy.name)).collect();
        let libraries = copies.iter().filter_map(|copy| copy.library.as_ref());
        let cause =
            Explanation::new("icd-duplicate", message, format!("Run `{}`.", commands.join(" && ")))
                .with_evidence(libraries.map(|library| format!("library: {library}")));
        examination.tell(Severity::Warning, cause);
    }
}

fn fix_for_never_loaded(drivers: &[&Driver], own_folder: Option<&str>) -> String {
    let Some(folder) = own_folder else {
        return format!(
            "If it was built for another folder, run `export {VENDORS}={DEFAULT_FOLDER}/`."
        );
    };
    let folder = shell_word(&format!("{folder}/"));
    format!(
        "To use them with this loader, run `mkdir -p {folder} && cp -n {} {folder}`.",
        shell_words(drivers)
    )
}

fn fix_for_ignored(drivers: &[&Driver], variable: &str, inventory: &Inventory) -> String {
    let value = inventory.system.variables.get(variable).map_or("", String::as_str);
    let (files, is_an_icd_file) = (shell_words(drivers), drivers[0].name.ends_with(".icd"));
    match variable {
        FILENAMES => {
            let libraries: Vec<&String> = drivers.iter().map(|driver| &driver.name).collect();
            format!(
                "For this shell, run `{}`. Or for good, as root: `{}`.",
                command_to_add_for_one_shell(&libraries, inventory),
                command_to_register(&libraries, inventory)
            )
        }
        VENDORS if value.is_empty() => format!("Run `unset {VENDORS}`."),
        _ if is_an_icd_file && !value.ends_with(".icd") => format!(
            "Name the folder with a final slash: `export {VENDORS}={}`.",
            shell_word(&format!("{}/", value.trim_end_matches('/')))
        ),
        _ if is_an_icd_file => format!(
            "This loader takes only a folder: `d=$(mktemp -d) && cp {files} \"$d\" && export {VENDORS}=\"$d/\"`."
        ),
        _ => format!(
            "This loader takes libraries from another variable: `export {FILENAMES}={files}`."
        ),
    }
}

/// The folder whose ICD files the loader reads.
fn folder_in_use(inventory: &Inventory) -> &str {
    let named = inventory.system.variables.get(VENDORS).map(|value| value.trim_end_matches('/'));
    let named = named.filter(|it| !it.is_empty() && !it.ends_with(".icd") && !it.contains(".so"));
    named.or_else(|| loader(inventory)?.folder.as_deref()).unwrap_or(DEFAULT_FOLDER)
}

fn command_to_add_for_one_shell(libraries: &[&String], inventory: &Inventory) -> String {
    let mut steps = vec!["d=$(mktemp -d)".to_owned()];
    let in_use: Vec<&Driver> = icds(inventory)
        .filter(|driver| driver.name.ends_with(".icd") && driver.status == DriverStatus::Ok)
        .collect();
    if !in_use.is_empty() {
        steps.push(format!("cp {} \"$d\"", shell_words(&in_use)));
    }
    for (position, library) in libraries.iter().enumerate() {
        steps.push(format!("echo {} > \"$d/added-{position}.icd\"", shell_word(library)));
    }
    steps.push(format!("export {VENDORS}=\"$d/\""));
    steps.join(" && ")
}

/// Each file gets a name that no known driver has, and `set -C` keeps the shell off any other.
fn command_to_register(libraries: &[&String], inventory: &Inventory) -> String {
    let folder = folder_in_use(inventory);
    let mut taken: Vec<String> = icds(inventory).map(|driver| driver.name.clone()).collect();
    let mut writes = Vec::new();
    for library in libraries {
        let file_name =
            Path::new(library).file_name().and_then(|it| it.to_str()).unwrap_or(library);
        let stem = file_name.trim_start_matches("lib").split(['.', '-']).next().unwrap_or_default();
        let mut file = format!("{folder}/{stem}.icd");
        for number in 2.. {
            if !taken.contains(&file) {
                break;
            }
            file = format!("{folder}/{stem}-{number}.icd");
        }
        writes.push(format!("echo {} > {}", shell_word(library), shell_word(&file)));
        taken.push(file);
    }
    format!("mkdir -p {} && (set -C; {})", shell_word(folder), writes.join(" && "))
}
