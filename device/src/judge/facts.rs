//! The facts that a condition can name, and how each is read from a device.

use crate::backend::opencl::summary::language_version;
use crate::property::{Property, Type};
use crate::{Backend, Device, Inventory, Kind, Properties, Value, Version};

/// A device on its machine.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub device: &'a Device,
    pub inventory: &'a Inventory,
}

/// What a fact is for one device.
pub(super) enum Observed<'a> {
    Flag(bool),
    Number(i128),
    Version(Version),
    Text(&'a str),
    /// Two names for one thing. Either may match, and the first is shown.
    Names(&'a str, &'a str),
    /// Words with spaces between them.
    Words(&'a str),
    List(&'a [Value]),
    Unknown,
    Failed(&'a Value),
    NotApplicable,
}

/// Which comparisons and values make sense for a fact.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sort {
    Flag,
    Number,
    Size,
    Version,
    Text,
    /// One of a fixed set of words.
    Choice(fn() -> Vec<&'static str>),
    /// Several words or flags, of which `=` asks for one.
    Set,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Summary(fn(Subject) -> Observed),
    Property(Backend),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    pub name: &'static str,
    pub sort: Sort,
    source: Source,
}

const fn fact(name: &'static str, sort: Sort, read: fn(Subject) -> Observed) -> Fact {
    Fact { name, sort, source: Source::Summary(read) }
}

/// By the value of `CUcomputemode`.
const COMPUTE_MODES: [&str; 4] = ["default", "exclusive", "prohibited", "exclusive-process"];

pub(super) const MEMORY: Fact = fact("memory", Sort::Size, |it| number(it.device.memory_bytes));
pub(super) const BUFFER: Fact = fact("buffer", Sort::Size, |it| number(it.device.max_buffer_bytes));
pub(super) const FP64: Fact = fact("fp64", Sort::Flag, |it| known(it.device.fp64, Observed::Flag));
pub(super) const FP16: Fact = fact("fp16", Sort::Flag, |it| known(it.device.fp16, Observed::Flag));
pub(super) const IMAGES: Fact =
    fact("images", Sort::Flag, |it| known(it.device.images, Observed::Flag));
pub(super) const DISPLAY: Fact =
    fact("display", Sort::Flag, |it| known(it.device.display, Observed::Flag));
pub(super) const KIND: Fact =
    fact("kind", Sort::Choice(|| Kind::ALL.iter().map(|kind| kind.name()).collect()), |it| {
        known(it.device.kind_is_known().then(|| it.device.kind.name()), Observed::Text)
    });
pub(super) const BACKEND: Fact = fact(
    "backend",
    Sort::Choice(|| Backend::ALL.iter().map(|backend| backend.name()).collect()),
    |it| Observed::Text(it.device.backend.name()),
);
pub(super) const VENDOR: Fact = fact("vendor", Sort::Text, |it| {
    let whole = it.device.vendor.as_deref();
    let short = it
        .device
        .maker()
        .map(|maker| maker.name())
        .or_else(|| whole?.split(|c: char| !c.is_alphanumeric()).next());
    known(short, |short| Observed::Names(short, whole.unwrap_or(short)))
});
pub(super) const OPENCL_C: Fact = fact("opencl-c", Sort::Version, |it| {
    it.only(Backend::OpenCl, |properties| known(language_version(properties), Observed::Version))
});
pub(super) const COMPUTE_CAPABILITY: Fact = fact("compute-capability", Sort::Version, |it| {
    let capability = it.device.backend.implementation().compute_capability(it.device);
    capability.map_or(Observed::NotApplicable, |version| known(version, Observed::Version))
});
pub(super) const EXTENSION: Fact = fact("extension", Sort::Set, |it| {
    it.only(Backend::OpenCl, |properties| {
        known(properties.get("CL_DEVICE_EXTENSIONS").and_then(Value::as_text), Observed::Words)
    })
});

pub(super) const SUMMARY_FACTS: &[Fact] = &[
    MEMORY,
    BUFFER,
    FP64,
    FP16,
    IMAGES,
    DISPLAY,
    KIND,
    BACKEND,
    VENDOR,
    OPENCL_C,
    COMPUTE_CAPABILITY,
    EXTENSION,
    fact("id", Sort::Text, |it| Observed::Text(&it.device.id)),
    fact("name", Sort::Text, |it| {
        Observed::Names(
            &it.device.name,
            it.device.properties.text("CL_DEVICE_NAME").unwrap_or(&it.device.name),
        )
    }),
    fact("compute-units", Sort::Number, |it| number(it.device.compute_units)),
    fact("os", Sort::Choice(|| vec!["linux", "windows", "macos", "android", "freebsd"]), |it| {
        known(it.inventory.system.os.as_deref(), Observed::Text)
    }),
    fact("driver", Sort::Version, |it| match it.device.backend {
        Backend::Cpu => Observed::NotApplicable,
        _ => known(it.device.driver_version.as_deref(), Observed::Text),
    }),
    fact("platform", Sort::Text, |it| {
        it.only(Backend::OpenCl, |_| {
            known(
                it.inventory.platform_of(it.device).and_then(|platform| platform.name()),
                Observed::Text,
            )
        })
    }),
    fact("opencl", Sort::Version, |it| {
        it.only(Backend::OpenCl, |properties| {
            known(properties.text("CL_DEVICE_VERSION"), Observed::Text)
        })
    }),
    fact("available", Sort::Flag, |it| {
        it.only(Backend::OpenCl, |properties| {
            known(properties.flag("CL_DEVICE_AVAILABLE"), Observed::Flag)
        })
    }),
    fact("compiler", Sort::Flag, |it| {
        it.only(Backend::OpenCl, |properties| {
            known(properties.flag("CL_DEVICE_COMPILER_AVAILABLE"), Observed::Flag)
        })
    }),
    fact("compute-mode", Sort::Choice(|| COMPUTE_MODES.to_vec()), |it| {
        it.only(Backend::Cuda, |properties| {
            let mode = properties.number("CU_DEVICE_ATTRIBUTE_COMPUTE_MODE");
            known(
                mode.and_then(|mode| COMPUTE_MODES.get(usize::try_from(mode).ok()?).copied()),
                Observed::Text,
            )
        })
    }),
];

fn known<'a, T>(value: Option<T>, observed: impl FnOnce(T) -> Observed<'a>) -> Observed<'a> {
    value.map_or(Observed::Unknown, observed)
}

fn number<'a>(value: Option<u64>) -> Observed<'a> {
    known(value, |number| Observed::Number(number.into()))
}

impl<'a> Subject<'a> {
    fn only(
        self,
        backend: Backend,
        read: impl FnOnce(&'a Properties) -> Observed<'a>,
    ) -> Observed<'a> {
        if self.device.backend == backend {
            read(&self.device.properties)
        } else {
            Observed::NotApplicable
        }
    }
}

impl Fact {
    pub fn of_property(backend: Backend, property: &Property) -> Self {
        let sort = match property.ty {
            Type::Bool => Sort::Flag,
            Type::Int | Type::Number(_) | Type::Numbers(_) => Sort::Number,
            Type::Bytes(_) => Sort::Size,
            Type::Version => Sort::Version,
            Type::Flags(_)
            | Type::Enums(..)
            | Type::Switches(_)
            | Type::NameVersions
            | Type::Strings => Sort::Set,
            Type::Text
                if property.name.ends_with("_EXTENSIONS") || property.name.ends_with("_SETS") =>
            {
                Sort::Set
            }
            Type::Text if property.name.ends_with("_VERSION") => Sort::Version,
            _ => Sort::Text,
        };
        Self { name: property.name, sort, source: Source::Property(backend) }
    }

    pub fn observe<'a>(&self, subject: Subject<'a>) -> Observed<'a> {
        let backend = match self.source {
            Source::Summary(read) => return read(subject),
            Source::Property(backend) => backend,
        };
        let Subject { device, inventory } = subject;
        let platform = inventory.platform_of(device);
        let answered = device
            .properties
            .get(self.name)
            .or_else(|| platform?.properties.get(self.name).or(inventory.loader.get(self.name)));
        match answered {
            Some(Value::Bool(flag)) => Observed::Flag(*flag),
            Some(Value::Number(number)) => Observed::Number((*number).into()),
            Some(Value::Negative(number)) => Observed::Number((*number).into()),
            Some(Value::Text(text)) if matches!(self.sort, Sort::Set) => Observed::Words(text),
            Some(Value::Text(text)) => Observed::Text(text),
            Some(Value::List(items)) => Observed::List(items),
            None => {
                match device.failed.get(self.name).or_else(|| platform?.failed.get(self.name)) {
                    Some(error) => Observed::Failed(error),
                    None if device.backend != backend => Observed::NotApplicable,
                    None if inventory.is_complete()
                        && !inventory
                            .driver_of(device)
                            .is_some_and(|driver| driver.is_dangerous()) =>
                    {
                        Observed::NotApplicable
                    }
                    None => Observed::Unknown,
                }
            }
        }
    }
}
