//! The parts of `vk.xml` that the table is made from. Vulkan SC's are left out.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

/// An extension's enumerants are numbered from here, with this many for each extension.
const FIRST_EXTENDED_VALUE: u64 = 1_000_000_000;
const VALUES_PER_EXTENSION: u64 = 1000;

#[derive(Default)]
pub struct Registry<'a> {
    /// The major, minor and patch version.
    pub version: [u32; 3],
    pub structs: BTreeMap<&'a str, Struct<'a>>,
    /// The values of each enumeration and set of bits, without aliases and combined masks.
    pub enumerations: BTreeMap<&'a str, BTreeMap<u64, &'a str>>,
    /// For each type of flags, the name of its bits and whether it is 64 bits wide.
    pub flags: BTreeMap<&'a str, (Option<&'a str>, bool)>,
    constants: BTreeMap<&'a str, usize>,
    aliases: BTreeMap<&'a str, &'a str>,
}

pub struct Struct<'a> {
    /// The name of its `sType`, if it has one.
    pub tag: Option<&'a str>,
    pub extends: Vec<&'a str>,
    /// Without `sType` and `pNext`.
    pub members: Vec<Member<'a>>,
    /// Each is enough for a device to know the struct: a version or an extension, or two joined by `+`.
    pub needs: Vec<String>,
    pub aliases: Vec<&'a str>,
}

pub struct Member<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    /// The length, if it is an array.
    pub length: Option<usize>,
    pub is_pointer: bool,
}

fn is_vulkans(node: &Node) -> bool {
    let apis = node.attribute("api").or(node.attribute("supported"));
    apis.is_none_or(|apis| apis.split(',').any(|api| api == "vulkan"))
}

fn children<'a>(parent: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |child| child.has_tag_name(tag) && is_vulkans(child))
}

fn child_text<'a>(parent: Node<'a, 'a>, tag: &'static str) -> Option<&'a str> {
    children(parent, tag).next()?.text()
}

fn name_of<'a>(node: Node<'a, 'a>) -> &'a str {
    node.attribute("name").or(child_text(node, "name")).unwrap_or_default()
}

fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

impl<'a> Registry<'a> {
    pub fn read(document: &'a Document<'a>) -> Result<Self> {
        let root = document.root_element();
        let mut registry = Self::default();
        for group in children(root, "enums") {
            registry.read_enumeration(group);
        }
        for ty in children(root, "types").flat_map(|types| children(types, "type")) {
            registry.read_type(ty).with_context(|| format!("in the type {}", name_of(ty)))?;
        }
        for (alias, name) in &registry.aliases {
            if let Some(aliased) = registry.structs.get_mut(name) {
                aliased.aliases.push(alias);
            }
        }
        for feature in children(root, "feature") {
            let version = feature.attribute("number").and_then(|number| number.split_once('.'));
            let (major, minor) = version.context("a feature has no version")?;
            (registry.version[0], registry.version[1]) = (major.parse()?, minor.parse()?);
            registry.read_requirements(feature, &format!("VK_VERSION_{major}_{minor}"));
        }
        for extension in children(root, "extensions").flat_map(|all| children(all, "extension")) {
            registry.read_requirements(extension, name_of(extension));
        }
        Ok(registry)
    }

    /// The type that `name` is, or is an alias of.
    pub fn resolved(&self, name: &'a str) -> &'a str {
        self.aliases.get(name).copied().unwrap_or(name)
    }

    pub fn value_of_tag(&self, tag: &str) -> Result<u64> {
        let tags = self.enumerations.get("VkStructureType").context("no VkStructureType")?;
        let found = tags.iter().find(|(_, name)| **name == tag);
        Ok(*found.with_context(|| format!("{tag} has no value"))?.0)
    }

    fn read_enumeration(&mut self, group: Node<'a, 'a>) {
        if group.attribute("type") == Some("constants") {
            for constant in children(group, "enum") {
                if let Some(value) = constant.attribute("value").and_then(number) {
                    self.constants.insert(name_of(constant), value as usize);
                }
            }
            return;
        }
        self.enumerations.entry(name_of(group)).or_default();
        for enumerant in children(group, "enum") {
            self.read_enumerant(enumerant, name_of(group), None);
        }
    }

    fn read_enumerant(&mut self, enumerant: Node<'a, 'a>, group: &'a str, extension: Option<u64>) {
        let attribute = |name| enumerant.attribute(name).and_then(number);
        let value = if let Some(position) = attribute("bitpos") {
            Some(1 << position)
        } else if let Some(offset) = attribute("offset") {
            let extension = attribute("extnumber").or(extension);
            extension.map(|it| FIRST_EXTENDED_VALUE + (it - 1) * VALUES_PER_EXTENSION + offset)
        } else if group.contains("FlagBits") {
            None
        } else {
            attribute("value")
        };
        if let Some(value) = value {
            self.enumerations.entry(group).or_default().insert(value, name_of(enumerant));
        }
    }

    fn read_type(&mut self, ty: Node<'a, 'a>) -> Result<()> {
        let name = name_of(ty);
        if let Some(original) = ty.attribute("alias") {
            self.aliases.insert(name, original);
            return Ok(());
        }
        match ty.attribute("category") {
            Some("define") if name == "VK_HEADER_VERSION" => {
                let value = ty.last_child().and_then(|last| last.text()).unwrap_or_default();
                self.version[2] = value.trim().parse()?;
            }
            Some("bitmask") => {
                let bits = ty.attribute("requires").or(ty.attribute("bitvalues"));
                self.flags.insert(name, (bits, child_text(ty, "type") == Some("VkFlags64")));
            }
            Some("struct") => {
                let read = self.read_struct(ty)?;
                self.structs.insert(name, read);
            }
            _ => {}
        }
        Ok(())
    }

    fn read_struct(&self, ty: Node<'a, 'a>) -> Result<Struct<'a>> {
        let mut read = Struct {
            tag: None,
            extends: ty.attribute("structextends").unwrap_or_default().split(',').collect(),
            members: Vec::new(),
            needs: Vec::new(),
            aliases: Vec::new(),
        };
        for member in children(ty, "member") {
            match name_of(member) {
                "sType" => read.tag = member.attribute("values"),
                "pNext" => {}
                name => {
                    // What stands between the elements: `*`, or `[3]`.
                    let texts = member.children().filter(Node::is_text);
                    let marks: String = texts.filter_map(|text| text.text()).collect();
                    let digits = marks.split(['[', ']']).nth(1);
                    let length = match child_text(member, "enum") {
                        Some(constant) => self.constants.get(constant).copied(),
                        None => digits.map(str::parse).transpose()?,
                    };
                    let ty = child_text(member, "type").context("a member has no type")?;
                    read.members.push(Member { name, ty, length, is_pointer: marks.contains('*') });
                }
            }
        }
        Ok(read)
    }

    /// Takes the enumerants and the structs that a version or an extension, called `provider`, adds.
    fn read_requirements(&mut self, node: Node<'a, 'a>, provider: &str) {
        let extension = node.attribute("number").and_then(number);
        for requirement in children(node, "require") {
            for enumerant in children(requirement, "enum") {
                if let Some(group) = enumerant.attribute("extends") {
                    self.read_enumerant(enumerant, group, extension);
                }
            }
            for ty in children(requirement, "type") {
                let name = self.resolved(name_of(ty));
                let Some(provided) = self.structs.get_mut(name) else { continue };
                let Some(dependencies) = requirement.attribute("depends") else {
                    provided.needs.push(provider.to_owned());
                    continue;
                };
                for alternative in dependencies.split(',') {
                    provided.needs.push(format!("{provider}+{alternative}"));
                }
            }
        }
    }
}
