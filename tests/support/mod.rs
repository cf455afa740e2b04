//! A fake machine: a folder with drivers, ICD files and a system tree, and the commands that see it.
#![allow(dead_code, reason = "the tests and the test host each use a part")]

#[path = "../fake-drivers/src/description.rs"]
pub mod description;
pub mod devices;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

pub use description::*;
use serde_json::Value;
use tempfile::TempDir;

/// Cargo's folder for this profile.
pub fn build_folder() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

pub fn data(name: &str) -> String {
    format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn say_skipped(needs: &str) {
    let line = format!(
        "SKIPPED {}: it needs {needs}\n",
        std::thread::current().name().unwrap_or_default()
    );
    // Not `eprintln!`, whose output the test harness would swallow.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Says that the test is skipped, or fails it if `RENDERCAPS_NO_SKIPS` is set.
pub fn skipped_without(what: &str, present: bool) -> bool {
    if !present {
        assert!(env::var_os("RENDERCAPS_NO_SKIPS").is_none(), "the test needs {what}");
        say_skipped(what);
    }
    !present
}

/// Whether the machine's ICD loader is ocl-icd, whose ways the tests expect.
pub fn has_ocl_icd() -> bool {
    let listed = Command::new("/sbin/ldconfig")
        .arg("-p")
        .output()
        .map(|listed| listed.stdout)
        .unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let path = listed
        .lines()
        .find(|line| line.trim().starts_with("libOpenCL.so.1 "))
        .and_then(|line| line.rsplit(' ').next());
    path.and_then(|path| fs::read(path).ok())
        .is_some_and(|bytes| bytes.windows(7).any(|window| window == b"OCL Icd"))
}

/// The real machine's libraries that would put its own devices among the fake ones.
const HIDDEN: &[&str] = &[
    "libamdhip64.so",
    "libamdhip64.so.5",
    "libamdhip64.so.6",
    "libamdhip64.so.7",
    "libcuda.so.1",
    "libnvidia-ml.so.1",
    "libnvoptix.so.1",
    "libvulkan.so.1",
    "libze_loader.so.1",
];

pub struct Machine {
    folder: TempDir,
    variables: BTreeMap<String, String>,
}

impl Machine {
    /// A machine with the real ICD loader, if there is one, and no driver.
    pub fn new() -> Self {
        let mut machine = Self {
            folder: tempfile::Builder::new().prefix("rendercaps").tempdir().unwrap(),
            variables: BTreeMap::new(),
        };
        for folder in ["lib", "vendors", "system", "home"] {
            fs::create_dir(machine.path(folder)).unwrap();
        }
        for (name, path) in [
            ("OCL_ICD_VENDORS", "vendors/"),
            ("LD_LIBRARY_PATH", "lib"),
            ("LD_AUDIT", "lib/hide.so"),
            ("RENDERCAPS_SYSTEM_ROOT", "system"),
            ("RENDERCAPS_CACHE_DIR", "cache"),
            ("HOME", "home"),
        ] {
            machine.set(name, &machine.path(path));
        }
        machine.set("USER", "marguerite");
        machine.hide(&[]);
        machine
    }

    /// Hides these of the real machine's libraries, beside those that every test hides.
    pub fn hide(&self, more: &[&str]) {
        self.hide_only(HIDDEN.iter().chain(more));
    }

    /// Lets the machine's programs find this library of the real machine.
    pub fn reveal(&self, library: &str) {
        self.hide_only(HIDDEN.iter().filter(|name| **name != library));
    }

    fn hide_only<'a>(&self, names: impl Iterator<Item = &'a &'a str>) {
        let hidden = names.map(|name| name.to_string()).collect();
        self.library("hide.so", Description { hidden, ..Description::default() });
    }

    pub fn path(&self, relative: &str) -> String {
        self.folder.path().join(relative).to_str().unwrap().to_owned()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    pub fn keep(self) {
        let _ = self.folder.keep();
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A copy of the fake driver. A link would be the same library to the dynamic loader.
    pub fn library(&self, name: &str, description: Description) -> String {
        let path = self.path(&format!("lib/{name}"));
        fs::copy(build_folder().join("deps/libfake_drivers.so"), &path).unwrap();
        fs::write(format!("{path}.json"), serde_json::to_vec(&description).unwrap()).unwrap();
        path
    }

    /// Replaces bytes in a library, to take a symbol or a dependency away.
    pub fn patch(&self, name: &str, old: &[u8], new: &[u8]) {
        let path = self.path(&format!("lib/{name}"));
        let mut bytes = fs::read(&path).unwrap();
        let start = bytes.windows(old.len()).position(|window| window == old).unwrap();
        bytes[start..start + new.len()].copy_from_slice(new);
        fs::write(path, bytes).unwrap();
    }

    /// Installs `lib/<name>.so` and registers it in `vendors/<name>.icd`.
    pub fn icd(&self, name: &str, description: Description) -> String {
        let library = self.library(&format!("{name}.so"), description);
        self.write(&format!("vendors/{name}.icd"), format!("{library}\n"));
        library
    }

    pub fn cuda(&self, description: Description) {
        self.library("libcuda.so.1", description);
    }

    pub fn nvml(&self, description: Description) {
        self.library("libnvidia-ml.so.1", description);
    }

    /// Puts a 3D controller on the PCI bus.
    pub fn controller(&self, address: &str, id: &str, kernel_driver: Option<&str>) {
        let (folder, (vendor, device)) =
            (format!("system/sys/bus/pci/devices/{address}"), id.split_once(':').unwrap());
        for (file, value) in [("class", "030200"), ("vendor", vendor), ("device", device)] {
            self.write(&format!("{folder}/{file}"), format!("0x{value}\n"));
        }
        if let Some(driver) = kernel_driver {
            std::os::unix::fs::symlink(
                format!("../../../bus/pci/drivers/{driver}"),
                self.path(&format!("{folder}/driver")),
            )
            .unwrap();
        }
    }

    /// `description`, with its calls added to this machine's journal.
    pub fn journalled(&self, description: Description) -> Description {
        Description { journal: Some(self.path("journal")), ..description }
    }

    /// The ids of the processes that made `call`, once for each time.
    pub fn callers(&self, call: &str) -> Vec<u32> {
        let journal = fs::read_to_string(self.path("journal")).unwrap_or_default();
        journal
            .lines()
            .filter_map(|line| line.strip_suffix(call)?.strip_suffix(' ')?.parse().ok())
            .collect()
    }

    pub fn program(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_clear()
            .envs(&self.variables)
            .env("PATH", env::var_os("PATH").unwrap())
            .current_dir(self.folder.path());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(build_folder().join("rendercaps"), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a program of `examples/`, or the test host.
    pub fn example(&self, name: &str, arguments: &[&str]) -> Ran {
        self.program(build_folder().join("examples").join(name), arguments).output().unwrap().into()
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).json()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Standard output, after checking the exit status.
    #[track_caller]
    pub fn expect(&self, status: i32) -> &str {
        assert_eq!(self.status, status, "{}\n{}", self.out, self.err);
        &self.out
    }
}

impl Description {
    pub fn with(mut self, at: &str, action: Action) -> Self {
        self.faults.push(Fault { at: at.to_owned(), action, beside: None });
        self
    }

    /// As `with`, but only in a process that has also loaded `library`.
    pub fn beside(self, library: &str, at: &str, action: Action) -> Self {
        let mut description = self.with(at, action);
        description.faults.last_mut().unwrap().beside = Some(library.to_owned());
        description
    }
}
