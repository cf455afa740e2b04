//! The value of one property.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The value of one property.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// A whole number, zero or more.
    Number(u64),
    /// A whole number below zero.
    Negative(i64),
    /// A finite floating-point number.
    Float(f64),
    /// Text, or the name of an enumerated value.
    Text(Cow<'static, str>),
    /// Several numbers, or the names of the flags that are set.
    List(Vec<Value>),
    /// A value of a type that only a later release knows, as its report has it.
    Unknown(Box<serde_json::Value>),
}

/// No value is NaN: that converts to text.
impl Eq for Value {}

impl Value {
    /// The value, if it is a number of zero or more.
    pub fn as_number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The value, if it is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value, if it is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// The value as yes or no. CUDA answers these with numbers, and any but zero is yes.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Number(number) => Some(*number != 0),
            _ => None,
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        u64::try_from(number).map_or(Self::Negative(number), Self::Number)
    }
}

/// JSON has no infinity and no NaN, so those become text.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Float(number) } else { number.to_string().into() }
    }
}

/// By way of its shortest decimal form, so that 0.1 does not become 0.10000000149.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        number.to_string().parse().unwrap_or(f64::from(number)).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<&'static str> for Value {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Negative(number) => number.fmt(formatter),
            // Unlike `Display`, this keeps the point of 1.0.
            Self::Float(number) => write!(formatter, "{number:?}"),
            Self::Unknown(json) => json.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
            Self::List(items) if items.is_empty() => formatter.write_str("none"),
            Self::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        formatter.write_str(if item.as_text().is_some() { " | " } else { " " })?;
                    }
                    item.fmt(formatter)?;
                }
                Ok(())
            }
        }
    }
}

// Written out because `untagged` buffers each value and retries it, which dominates reading a fleet.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Value;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a property's value")
            }
            fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
                Ok(flag.into())
            }
            fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
                Ok(number.into())
            }
            fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
                Ok(number.into())
            }
            fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
                Ok(number.into())
            }
            fn visit_unit<E>(self) -> Result<Value, E> {
                Ok(Value::Unknown(Box::new(serde_json::Value::Null)))
            }
            fn visit_map<A: serde::de::MapAccess<'de>>(self, fields: A) -> Result<Value, A::Error> {
                Box::deserialize(serde::de::value::MapAccessDeserializer::new(fields))
                    .map(Value::Unknown)
            }
            fn visit_str<E>(self, text: &str) -> Result<Value, E> {
                Ok(text.to_owned().into())
            }
            fn visit_seq<A: serde::de::SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
                Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(items))
                    .map(Value::List)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
