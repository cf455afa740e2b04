//! In a worker: asks the Vulkan loader and each of its devices for everything.

use std::mem::ManuallyDrop;

use ash::vk;
use rendercaps_model::backend::vulkan::properties::{
    INSTANCE_EXTENSIONS, INSTANCE_LAYERS, INSTANCE_VERSION,
};
use serde::{Deserialize, Serialize};

use super::api::Api;
use super::describe::{Answer, Questions, Recipient, Single, text, with_revision};
use super::icds::{self, Icd};
use super::instance::{Instance, Loader};
use crate::driver_error::DriverError;
use crate::library::LoadError;
use crate::worker::Sink;

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The loader's file, or why it did not load.
    Loader(Result<Option<String>, LoadError>),
    AboutLoader(Single),
    Failed(DriverError),
    Device,
    AboutDevice(Answer),
    Icd(Icd),
}

impl Recipient for Sink {
    fn announce(&mut self, call: &str) {
        self.call(call);
    }

    fn take(&mut self, answer: Answer) {
        self.send(&Message::AboutDevice(answer));
    }
}

pub(super) fn serve(sink: &mut Sink) {
    sink.call("loading the loader");
    let loader = match Loader::load() {
        Ok(loader) => loader,
        Err(error) => return sink.send(&Message::Loader(Err(error))),
    };
    sink.send(&Message::Loader(Ok(loader.path())));
    let extensions = describe_loader(&loader, sink);

    sink.call("vkCreateInstance");
    // Destroying it would unload the drivers, which takes time and which some do not survive.
    let instance = ManuallyDrop::new(Instance::new(&loader, &extensions));
    let mut devices = Vec::new();
    match &*instance {
        Ok(instance) => {
            let has_groups = instance.version >= vk::API_VERSION_1_1;
            devices = instance.with_api(|api| describe_devices(api, has_groups, sink));
        }
        Err(error) => sink.send(&Message::Failed(error.clone())),
    }
    let raw = instance.as_ref().ok().map(|instance| &instance.raw);
    for icd in icds::inspect(&loader.entry, raw, &devices, sink) {
        sink.send(&Message::Icd(icd));
    }
}

/// Returns the loader's extensions.
fn describe_loader(loader: &Loader, sink: &mut Sink) -> Vec<vk::ExtensionProperties> {
    sink.call("vkEnumerateInstanceVersion");
    sink.send(&Message::AboutLoader(Single::number(INSTANCE_VERSION, loader.version())));

    sink.call("vkEnumerateInstanceLayerProperties");
    let layers = loader.layers().map(|layers| layers.iter().map(with_versions).collect());
    sink.send(&Message::AboutLoader(Single::items(INSTANCE_LAYERS, layers)));

    sink.call("vkEnumerateInstanceExtensionProperties");
    let extensions = loader.extensions();
    let listed = extensions.clone().map(|all| all.iter().map(with_revision).collect());
    sink.send(&Message::AboutLoader(Single::items(INSTANCE_EXTENSIONS, listed)));
    extensions.unwrap_or_default()
}

fn with_versions(layer: &vk::LayerProperties) -> String {
    let [major, minor, patch] =
        [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
            .map(|part| part(layer.spec_version));
    format!("{}:{major}.{minor}.{patch}:{}", text(&layer.layer_name), layer.implementation_version)
}

/// Returns the devices, in the order in which they were announced.
fn describe_devices(api: Api, has_groups: bool, sink: &mut Sink) -> Vec<vk::PhysicalDevice> {
    sink.call("vkEnumeratePhysicalDevices");
    let devices = api.physical_devices().unwrap_or_else(|error| {
        sink.send(&Message::Failed(error));
        Vec::new()
    });
    let mut groups = Vec::new();
    if has_groups && !devices.is_empty() {
        sink.call("vkEnumeratePhysicalDeviceGroups");
        groups = api.groups().unwrap_or_default();
    }
    for &device in &devices {
        sink.send(&Message::Device);
        let asked = Questions::identify(device, sink).and_then(|known| known.ask_the_rest(sink));
        if let Err(error) = asked {
            sink.send(&Message::Failed(error));
        }
        if let Some(group) = groups.iter().find(|it| it.physical_devices.contains(&device.handle)) {
            for (name, number) in [
                ("deviceGroup.physicalDeviceCount", group.physical_device_count),
                ("deviceGroup.subsetAllocation", group.subset_allocation),
            ] {
                sink.take(Answer::Single(Single::number(name, number)));
            }
        }
    }
    devices.iter().map(|device| device.handle).collect()
}
