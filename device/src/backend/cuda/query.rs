//! In a worker: asks the CUDA driver for everything. Also finds a device again by its identity.

use rendercaps_model::backend::cuda::properties::ATTRIBUTES;
use rendercaps_model::text::from_c_buffer;
use rendercaps_model::{Backend, Device, PciAddress, Value};
use serde::{Deserialize, Serialize};

use super::api::{Api, DeviceHandle};
use super::errors::{CudaError, INVALID_VALUE};
use crate::backend::identity::Identity;
use crate::driver_error::DriverError;
use crate::library::LoadError;
use crate::worker::Sink;

/// More devices than this is a driver's mistake.
pub(super) const MOST_DEVICES: i32 = 4096;
/// How far past our table to look for the attributes of a newer driver.
const MOST_NEW_ATTRIBUTES: u32 = 64;

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    NotLoaded(LoadError),
    Loaded {
        path: Option<String>,
    },
    CudaVersion(i32),
    /// A call that ends the probe.
    Failed(CudaError),
    AbsurdCount(i32),
    Device(usize),
    Answer(Answer),
}

/// One fact about the current device.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Name(Result<String, CudaError>),
    Memory(Result<u64, CudaError>),
    Uuid(Result<[u8; 16], CudaError>),
    PciAddress(Result<String, CudaError>),
    Peers(Result<Vec<u64>, CudaError>),
    Attribute(u32, Result<i32, CudaError>),
}

impl Answer {
    pub fn record(self, device: &mut Device) {
        let (name, value) = match self {
            Self::Name(name) => ("CU_DEVICE_NAME", name.map(Value::from)),
            Self::Memory(bytes) => ("CU_DEVICE_TOTAL_MEMORY", bytes.map(Value::from)),
            Self::Uuid(uuid) => {
                ("CU_DEVICE_UUID", uuid.map(|uuid| uuid::Uuid::from_bytes(uuid).to_string().into()))
            }
            Self::PciAddress(text) => {
                let tidy =
                    |text: String| PciAddress::parse(&text).map_or(text, String::from).into();
                ("CU_DEVICE_PCI_ADDRESS", text.map(tidy))
            }
            Self::Peers(peers) => ("CU_DEVICE_PEER_ACCESS", peers.map(Value::from_iter)),
            Self::Attribute(id, value) => match (attribute_name(id), value.map(i64::from)) {
                (Some(name), value) => (name, value.map(Value::from)),
                (None, Ok(value)) => {
                    return device.properties.set(format!("CU_DEVICE_ATTRIBUTE_{id}"), value);
                }
                (None, Err(_)) => return,
            },
        };
        match value {
            Ok(value) => device.properties.set(name, value),
            Err(error) => device.failed.set(name, error.to_string()),
        }
    }
}

/// The table has one row for each id, from 1.
fn attribute_name(id: u32) -> Option<&'static str> {
    Some(ATTRIBUTES.get(id.checked_sub(1)? as usize)?.name)
}

pub(super) fn serve(sink: &mut Sink) {
    sink.call("loading the library");
    let api = match Api::load() {
        Ok(api) => api,
        Err(error) => return sink.send(&Message::NotLoaded(error)),
    };
    sink.send(&Message::Loaded { path: api.path() });
    sink.call("cuDriverGetVersion");
    if let Ok(version) = api.cuda_version() {
        sink.send(&Message::CudaVersion(version));
    }
    if let Err(error) = describe_devices(&api, sink) {
        sink.send(&Message::Failed(error));
    }
}

fn describe_devices(api: &Api, sink: &mut Sink) -> Result<(), CudaError> {
    sink.call("cuInit");
    api.init()?;
    sink.call("cuDeviceGetCount");
    let count = api.device_count()?;
    if !(0..=MOST_DEVICES).contains(&count) {
        sink.send(&Message::AbsurdCount(count));
        return Ok(());
    }
    sink.call("cuDeviceGet");
    let handles: Vec<_> = (0..count).map(|ordinal| api.device(ordinal)).collect();
    for (index, handle) in handles.iter().enumerate() {
        let Ok(handle) = *handle else { continue };
        sink.send(&Message::Device(index));
        for (call, ask) in FACTS {
            sink.call(call);
            sink.send(&Message::Answer(ask(api, handle)));
        }
        for id in 1..=ATTRIBUTES.len() as u32 + MOST_NEW_ATTRIBUTES {
            let name = attribute_name(id);
            sink.call(&format!("cuDeviceGetAttribute({})", name.unwrap_or("a newer attribute")));
            match api.attribute(handle, id) {
                Err(_) if name.is_none() => break,
                // The driver is older than this attribute.
                Err(CudaError { code: Some(INVALID_VALUE), .. }) => {}
                value => sink.send(&Message::Answer(Answer::Attribute(id, value))),
            }
        }
        sink.call("cuDeviceCanAccessPeer");
        sink.send(&Message::Answer(Answer::Peers(peers(api, index, handle, &handles))));
    }
    // One GPU that has fallen off the bus does not hide the others, but is still an error.
    handles.into_iter().try_for_each(|handle| handle.map(drop))
}

type Ask = fn(&Api, DeviceHandle) -> Answer;
const FACTS: [(&str, Ask); 4] = [
    ("cuDeviceGetName", |api, device| {
        Answer::Name(api.name(device).map(|name| from_c_buffer(&name)))
    }),
    ("cuDeviceTotalMem", |api, device| {
        Answer::Memory(api.total_memory(device).map(|bytes| bytes as u64))
    }),
    ("cuDeviceGetUuid", |api, device| Answer::Uuid(api.uuid(device))),
    ("cuDeviceGetPCIBusId", |api, device| {
        Answer::PciAddress(api.pci_address(device).map(|text| from_c_buffer(&text)))
    }),
];

fn peers(
    api: &Api,
    index: usize,
    device: DeviceHandle,
    all: &[Result<DeviceHandle, CudaError>],
) -> Result<Vec<u64>, CudaError> {
    let mut reachable = Vec::new();
    for (other, peer) in all.iter().enumerate().filter(|(other, _)| *other != index) {
        if let Ok(peer) = peer
            && api.can_access(device, *peer)?
        {
            reachable.push(other as u64);
        }
    }
    Ok(reachable)
}

/// Loads the driver in this process and finds the device's ordinal here.
pub(super) fn locate(identity: &Identity) -> Result<(Api, i32), DriverError> {
    let api = Api::load().map_err(|error| error.message)?;
    api.init()?;
    let matches = |ordinal: &i32| {
        let Ok(handle) = api.device(*ordinal) else { return false };
        let mut device = Device::new(Backend::Cuda, None, 0);
        FACTS.iter().for_each(|(_, ask)| ask(&api, handle).record(&mut device));
        for attribute in
            ATTRIBUTES.iter().filter(|row| row.name.starts_with("CU_DEVICE_ATTRIBUTE_PCI_"))
        {
            Answer::Attribute(attribute.id, api.attribute(handle, attribute.id))
                .record(&mut device);
        }
        identity.matches(&mut device, None)
    };
    let ordinal = identity.pick((0..api.device_count()?.min(MOST_DEVICES)).filter(matches))?;
    Ok((api, ordinal))
}
