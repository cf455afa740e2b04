//! Chooses the structs, flattens them, and gives each member its row.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use crate::choices;
use crate::registry::{Member, Registry, Struct};

#[derive(Default)]
pub struct Table<'a> {
    pub rows: Vec<Row>,
    /// How many of the rows are a device's own. The others are those of elements.
    pub device_rows: usize,
    pub structures: Vec<Structure<'a>>,
    /// The enumerations that the rows name.
    pub enumerations: BTreeSet<&'a str>,
}

pub struct Row {
    pub name: String,
    /// The source of its `Type`.
    pub ty: String,
}

pub struct Structure<'a> {
    pub name: &'a str,
    pub aliases: &'a [&'a str],
    /// The constant that gives its position, if code names it.
    pub constant: Option<&'static str>,
    pub tag: Option<u64>,
    /// The variant of `Chain`.
    pub chain: &'static str,
    pub needs: String,
    pub fields: Vec<Field>,
}

/// So many of one `Scalar`. None at all only aligns what follows.
pub struct Field {
    pub row: usize,
    pub scalar: &'static str,
    pub count: usize,
}

/// The rows that one set of names has so far, each with whether a core struct gave it.
type Names = BTreeMap<String, (usize, bool)>;

/// The struct that is being added.
struct Owner<'n> {
    name: &'n str,
    is_core: bool,
    names: &'n mut Names,
    fields: Vec<Field>,
}

fn is_core(definition: &Struct) -> bool {
    definition.needs.iter().any(|need| need.starts_with("VK_VERSION_"))
}

/// The structs that extend `base`. Those that come first get the plain names, so the most widely
/// agreed lead, and among equals the older.
fn extending<'a>(registry: &Registry<'a>, base: &str) -> Result<Vec<&'a str>> {
    let mut ranked = Vec::new();
    for (&name, definition) in &registry.structs {
        if definition.needs.is_empty() || !definition.extends.contains(&base) {
            continue;
        }
        let rank = match name {
            _ if name.starts_with("VkPhysicalDeviceVulkan1") => 0,
            _ if is_core(definition) => 1,
            _ if name.ends_with("KHR") => 2,
            _ if name.ends_with("EXT") => 3,
            _ => 4,
        };
        let tag = registry.value_of_tag(definition.tag.unwrap_or_default())?;
        ranked.push((rank, choices::is_newer_than_its_tag(name), tag, name));
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(.., name)| name).collect())
}

/// `VK_SHADER_STAGE_FLAG_BITS` for `VkShaderStageFlagBits`.
pub fn constant_for(enumeration: &str) -> String {
    let mut constant = String::new();
    let mut follows_lower_case = false;
    for letter in enumeration.chars() {
        if follows_lower_case && !letter.is_ascii_lowercase() {
            constant.push('_');
        }
        follows_lower_case = letter.is_ascii_lowercase();
        constant.push(letter.to_ascii_uppercase());
    }
    constant
}

impl<'a> Table<'a> {
    pub fn of(registry: &'a Registry<'a>) -> Result<Self> {
        let mut table = Self::default();
        table.enumerations.extend(choices::ENUMERATIONS);

        let mut names = Names::new();
        for &(name, constant) in choices::OF_THE_DEVICE {
            table.add(registry, name, "None", &mut names)?.constant = Some(constant);
        }
        for (base, chain) in [
            ("VkPhysicalDeviceProperties2", "Properties"),
            ("VkPhysicalDeviceFeatures2", "Features"),
        ] {
            for name in extending(registry, base)? {
                table.add(registry, name, chain, &mut names)?;
            }
        }
        table.device_rows = table.rows.len();

        let mut names = Names::new();
        let (name, constant) = choices::QUEUE_FAMILY;
        table.add(registry, name, "None", &mut names)?.constant = Some(constant);
        for name in extending(registry, "VkQueueFamilyProperties2")? {
            table.add(registry, name, "QueueFamily", &mut names)?;
        }
        for &(name, constant) in choices::ELEMENTS {
            table.add(registry, name, "None", &mut Names::new())?.constant = Some(constant);
        }
        Ok(table)
    }

    fn add(
        &mut self,
        registry: &'a Registry<'a>,
        name: &'a str,
        chain: &'static str,
        names: &mut Names,
    ) -> Result<&mut Structure<'a>> {
        let definition = registry.structs.get(name).with_context(|| format!("no {name}"))?;
        let mut owner = Owner { name, is_core: is_core(definition), names, fields: Vec::new() };
        for member in &definition.members {
            self.add_member(registry, &mut owner, "", member)
                .with_context(|| format!("in {name}.{}", member.name))?;
        }
        let needs = definition.needs.join(",");
        ensure!(!needs.contains('('), "{name} has a nested condition, which the table cannot hold");
        Ok(self.structures.push_mut(Structure {
            name,
            aliases: &definition.aliases,
            constant: None,
            tag: definition.tag.map(|tag| registry.value_of_tag(tag)).transpose()?,
            chain,
            needs,
            fields: owner.fields,
        }))
    }

    fn add_member(
        &mut self,
        registry: &'a Registry<'a>,
        owner: &mut Owner,
        path: &str,
        member: &Member<'a>,
    ) -> Result<()> {
        let name = format!("{path}{}", member.name);
        let nested = registry.structs.get(registry.resolved(member.ty));
        if let Some(nested) = nested.filter(|_| !member.is_pointer)
            && member.ty != "VkConformanceVersion"
        {
            // A limit is known by its own name, and an extent's width only by the extent's.
            let is_extent = member.ty.starts_with("VkExtent");
            let path = if is_extent { format!("{name}.") } else { String::new() };
            // A nested struct starts and ends at a multiple of its widest member's alignment.
            let is_wide = nested.members.iter().any(|inner| inner.ty == "VkDeviceSize");
            let alignment = || is_wide.then_some(Field { row: 0, scalar: "U64", count: 0 });
            owner.fields.extend(alignment());
            for inner in &nested.members {
                self.add_member(registry, owner, &path, inner)?;
            }
            owner.fields.extend(alignment());
            return Ok(());
        }
        let (ty, scalar, count) = self.encoding(registry, member)?;
        let row = self.row_for(owner, name, ty)?;
        owner.fields.push(Field { row, scalar, count });
        Ok(())
    }

    /// Core structs repeat each other's members. Any other that repeats a name means its own thing.
    fn row_for(&mut self, owner: &mut Owner, member: String, ty: String) -> Result<usize> {
        let shared = choices::shared_name(owner.name, &member);
        let mut name = shared.map_or(member, str::to_owned);
        if let Some(&(row, is_cores)) = owner.names.get(&name) {
            if shared.is_some() || is_cores && owner.is_core {
                ensure!(self.rows[row].ty == ty, "{name} has two types");
                return Ok(row);
            }
            name = format!("{}.{name}", owner.name);
        }
        owner.names.insert(name.clone(), (self.rows.len(), owner.is_core));
        self.rows.push(Row { name, ty });
        Ok(self.rows.len() - 1)
    }

    /// The source of the member's `Type`, its `Scalar`, and how many of that it has.
    fn encoding(
        &mut self,
        registry: &'a Registry<'a>,
        member: &Member<'a>,
    ) -> Result<(String, &'static str, usize)> {
        let c_type = registry.resolved(member.ty);
        let count = member.length.unwrap_or(1);
        if registry.enumerations.contains_key(c_type) {
            let names = self.names_of(c_type);
            return Ok(match member {
                Member { is_pointer: true, .. } => (format!("Enums(4, {names})"), "Pointer", 1),
                Member { length: Some(_), .. } => (format!("Enums(4, {names})"), "U32", count),
                _ => (format!("Enum({names})"), "U32", 1),
            });
        }
        if member.is_pointer {
            // The code that follows pointers knows the elements of this one, and of no other.
            ensure!(c_type == "VkPhysicalDeviceLayeredApiPropertiesKHR", "a new kind of pointer");
            return Ok(("Items".to_owned(), "Pointer", 1));
        }
        if let (Some(&(bits, is_wide)), None) = (registry.flags.get(c_type), member.length) {
            let names = bits.map_or("&[]".to_owned(), |bits| self.names_of(bits));
            return Ok((format!("Flags({names})"), if is_wide { "U64" } else { "U32" }, 1));
        }
        let (ty, scalar) = match (c_type, member.length) {
            ("VkConformanceVersion", None) => return Ok(("ByteVersion".to_owned(), "U8", 4)),
            ("VkBool32", None) => ("Bool", "U32"),
            ("uint32_t", None) if member.name == "apiVersion" => ("Version", "U32"),
            ("uint32_t", None) if choices::is_in_bytes(member.name) => ("Bytes(4)", "U32"),
            ("uint32_t", None) => ("Number(4)", "U32"),
            ("uint32_t", Some(_)) => ("Numbers(4)", "U32"),
            ("int32_t", None) => ("Int", "U32"),
            ("float", None) => ("Float", "U32"),
            ("float", Some(_)) => ("Floats", "U32"),
            ("uint64_t", None) => ("Number(8)", "U64"),
            ("int64_t", None) => ("Long", "U64"),
            ("VkDeviceSize", None) => ("Bytes(8)", "U64"),
            ("size_t", None) => ("Bytes(size_of::<usize>())", "Size"),
            ("char", Some(_)) => ("Text", "U8"),
            ("uint8_t", Some(16)) => ("Uuid", "U8"),
            ("uint8_t", Some(8)) => ("Luid", "U8"),
            _ => bail!("the type {c_type} is new"),
        };
        Ok((ty.to_owned(), scalar, count))
    }

    fn names_of(&mut self, enumeration: &'a str) -> String {
        self.enumerations.insert(enumeration);
        constant_for(enumeration)
    }
}
