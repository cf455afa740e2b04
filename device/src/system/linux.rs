//! The facts that Linux keeps in `/sys`, `/proc` and `/dev`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::unistd::{AccessFlags, Gid, Group, access};
use rendercaps_model::{Controller, DeviceNode, PciAddress, System, Vendor};

use super::confinement;

const DISPLAY_CLASS: &str = "0x03";
/// AMD's Instinct cards have this class. So do NPUs, but none of them has this vendor id.
const ACCELERATOR_CLASS: &str = "0x1200";
const AMD_GRAPHICS: &str = "1002";
/// The UEFI variable, with the GUID of the global ones.
const SECURE_BOOT: &str =
    "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";
const PCI_IDS: [&str; 3] =
    ["usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids", "usr/share/pci.ids"];

pub(super) fn complete(mut system: System) -> System {
    let root = super::root();
    let release = line_in(&root.join("proc/sys/kernel/osrelease")).unwrap_or_default();
    system.wsl = Some(release.to_ascii_lowercase().contains("microsoft"));
    system.distribution = distribution(&root);
    confinement::describe(&mut system, &root);
    system.nvidia_kernel_module = nvidia_kernel_module(&root);

    let on_the_bus = entries(&root.join("sys/bus/pci/devices"));
    system.bus_read = (!on_the_bus.is_empty()).then_some(true);
    system.controllers = on_the_bus.iter().filter_map(|folder| controller(&root, folder)).collect();
    let mut architectures = amd_architectures(&root);
    for controller in &mut system.controllers {
        controller.architecture = architectures.remove(&controller.pci);
    }
    // Reading it calls the firmware, so only a module that may have been refused is worth that.
    let has_nvidia = system.controllers.iter().any(|it| it.maker() == Some(Vendor::Nvidia));
    if has_nvidia && system.nvidia_kernel_module.is_none() {
        // Four bytes of attributes come before the value.
        let variable = fs::read(root.join(SECURE_BOOT)).unwrap_or_default();
        system.secure_boot = variable.get(4).map(|&value| value == 1);
    }
    system.nodes = nodes(&root);
    system
}

fn line_in(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.lines().next()?.trim().to_owned())
}

/// A folder's entries in order of name, or none if it cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// `ID` and `ID_LIKE` of os-release.
fn distribution(root: &Path) -> Option<String> {
    let files = ["etc/os-release", "usr/lib/os-release"];
    let text = files.iter().find_map(|file| fs::read_to_string(root.join(file)).ok())?;
    let value_of = |key: &str| {
        let value = text.lines().find_map(|line| line.strip_prefix(key))?;
        Some(value.trim().trim_matches(['"', '\'']))
    };
    let ids: Vec<&str> = ["ID=", "ID_LIKE="].into_iter().filter_map(value_of).collect();
    (!ids.is_empty()).then(|| ids.join(" "))
}

/// The architectures that AMD's compute driver in the kernel gives, such as `gfx1103` for 110003.
fn amd_architectures(root: &Path) -> HashMap<PciAddress, String> {
    let mut found = HashMap::new();
    for node in entries(&root.join("sys/class/kfd/kfd/topology/nodes")) {
        let text = fs::read_to_string(node.join("properties")).unwrap_or_default();
        let number = |name: &str| -> Option<u64> {
            text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
        };
        // A processor is a node too, and has version 0.
        if let (Some(version @ 1..), Some(place)) =
            (number("gfx_target_version"), number("location_id"))
        {
            let address =
                PciAddress::new(number("domain").unwrap_or(0), place >> 8, place >> 3, place);
            let (major, minor, stepping) = (version / 10_000, version / 100 % 100, version % 100);
            found.insert(address, format!("gfx{major}{minor:x}{stepping:x}"));
        }
    }
    found
}

fn nvidia_kernel_module(root: &Path) -> Option<String> {
    line_in(&root.join("sys/module/nvidia/version")).or_else(|| {
        let banner = line_in(&root.join("proc/driver/nvidia/version"))?;
        let is_version = |word: &&str| {
            word.contains('.') && word.chars().all(|c| c == '.' || c.is_ascii_digit())
        };
        banner.split_whitespace().find(is_version).map(str::to_owned)
    })
}

/// Reads nothing that would wake a sleeping GPU.
fn controller(root: &Path, folder: &Path) -> Option<Controller> {
    let class = line_in(&folder.join("class"))?;
    let is_a_display = class.starts_with(DISPLAY_CLASS);
    if !is_a_display && !class.starts_with(ACCELERATOR_CLASS) {
        return None;
    }
    let id = |file| Some(line_in(&folder.join(file))?.trim_start_matches("0x").to_owned());
    let (vendor, device) = (id("vendor")?, id("device")?);
    if !is_a_display && vendor != AMD_GRAPHICS {
        return None;
    }
    let cards = entries(&folder.join("drm"));
    let render_node = cards.iter().map(|card| file_name(card)).find(|it| it.starts_with("renderD"));
    let connectors = cards.iter().flat_map(|card| entries(card));
    let states = connectors.filter_map(|connector| line_in(&connector.join("enabled")));
    let driver = fs::read_link(folder.join("driver")).ok();

    let mut controller = Controller::default();
    controller.pci = PciAddress::parse(file_name(folder))?;
    controller.name =
        PCI_IDS.iter().find_map(|database| name_in(&root.join(database), &vendor, &device));
    controller.pci_id = format!("{vendor}:{device}");
    controller.kernel_driver = driver.map(|driver| file_name(&driver).to_owned());
    controller.display = states.map(|state| state == "enabled").max();
    controller.render_node = render_node.map(|name| format!("/dev/dri/{name}"));
    if folder.join("physfn").symlink_metadata().is_ok() {
        controller.virtual_function = Some(true);
    } else if is_off_the_bus(folder) {
        controller.off_the_bus = Some(true);
    }
    Some(controller)
}

/// Where nothing answers, a read gives all ones. It would wake a sleeping GPU, so that is not read.
fn is_off_the_bus(folder: &Path) -> bool {
    let power = line_in(&folder.join("power/runtime_status"));
    if power.is_some_and(|state| state.starts_with("suspend")) {
        return false;
    }
    let mut vendor_id = [0; 2];
    let read = File::open(folder.join("config")).and_then(|mut it| it.read_exact(&mut vendor_id));
    read.is_ok() && vendor_id == [0xff; 2]
}

/// In `pci.ids` a vendor's line is followed by one tab-indented line for each of its devices.
fn name_in(database: &Path, vendor: &str, device: &str) -> Option<String> {
    let mut lines = BufReader::new(File::open(database).ok()?).lines().map_while(Result::ok);
    let maker = lines.find_map(|line| Some(line.strip_prefix(vendor)?.trim().to_owned()))?;
    let mut devices = lines.take_while(|line| line.starts_with(['\t', '#']));
    let model = devices
        .find_map(|line| Some(line.strip_prefix('\t')?.strip_prefix(device)?.trim().to_owned()));
    Some(model.map_or_else(|| maker.clone(), |model| format!("{maker} {model}")))
}

fn nodes(root: &Path) -> Vec<DeviceNode> {
    let is_gpu_node = |path: &PathBuf| match file_name(path) {
        "kfd" | "dxg" | "nvidiactl" | "nvidia-uvm" => true,
        name => ["nvidia", "renderD"].iter().any(|stem| {
            name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok())
        }),
    };
    let paths = ["dev", "dev/dri"]
        .into_iter()
        .flat_map(|folder| entries(&root.join(folder)))
        .filter(is_gpu_node);
    let node = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        let group = Group::from_gid(Gid::from_raw(metadata.gid())).ok().flatten();
        let mut node = DeviceNode::default();
        node.path =
            Path::new("/").join(path.strip_prefix(root).ok()?).to_string_lossy().into_owned();
        // Asks the kernel, which also knows the access lists that a desktop login adds.
        let answer = access(&path, AccessFlags::R_OK | AccessFlags::W_OK);
        node.accessible = answer.is_ok();
        // Permissions refuse with EACCES, and a control group with EPERM.
        node.blocked = (answer == Err(Errno::EPERM)).then_some(true);
        node.group = group.map_or_else(|| metadata.gid().to_string(), |group| group.name);
        node.group_has_access = metadata.mode() & 0o060 == 0o060;
        Some(node)
    };
    paths.filter_map(node).collect()
}
