//! Between the fields of generated structs and untyped values.

use std::collections::BTreeMap;

use crate::{Bounded, Entries, Items, List, Media, Text, Value, ValueRef};

/// The type of a generated struct's field.
pub trait Field {
    /// The field as the renderer sees it.
    fn value(&self) -> ValueRef<'_>;

    /// The field for a value of its type.
    fn from_value(value: &Value) -> Option<Self>
    where
        Self: Sized;
}

/// The values for a struct's fields, in their order.
pub struct Fields<'a>(pub(crate) std::slice::Iter<'a, Value>);

impl Fields<'_> {
    /// The next field.
    ///
    /// # Panics
    ///
    /// If the values were bound for another command than the struct's.
    pub fn field<T: Field>(&mut self) -> T {
        let field = self.0.next().and_then(T::from_value);
        field.expect("the struct and its values come from one spec")
    }
}

impl Field for Value {
    fn value(&self) -> ValueRef<'_> {
        match self {
            Self::Absent => ValueRef::Absent,
            Self::Text(text) => ValueRef::Text(text),
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Number(number) => ValueRef::Number(*number),
            Self::Digits(digits) => ValueRef::Digits(digits),
            Self::Record(entries) => ValueRef::Record(entries),
            Self::Switch(on) => ValueRef::Switch(*on),
            Self::List(items) => ValueRef::List(items),
            Self::Media(Media::Image(image)) => ValueRef::Image(image),
            Self::Media(Media::Document(document)) => ValueRef::Document(document),
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

impl Field for String {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Text(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Text(text) = value else { return None };
        Some(Self::from(&**text))
    }
}

impl Field for i64 {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Integer(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Integer(number) = value else { return None };
        Some(*number)
    }
}

macro_rules! wide_integers {
    ($($type:ty)*) => {$(
        impl Field for $type {
            fn value(&self) -> ValueRef<'_> {
                i64::try_from(*self).map_or(ValueRef::Digits(self), ValueRef::Integer)
            }

            fn from_value(value: &Value) -> Option<Self> {
                value.to_json().parse().ok()
            }
        }
    )*};
}

wide_integers!(u64 i128 u128);

impl Field for f64 {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Number(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Number(number) = value else { return None };
        Some(*number)
    }
}

impl<const MIN: i64, const MAX: i64> Field for Bounded<MIN, MAX> {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Integer(self.get())
    }

    fn from_value(value: &Value) -> Option<Self> {
        Self::new(i64::from_value(value)?).ok()
    }
}

impl Field for bool {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Switch(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Switch(on) = value else { return None };
        Some(*on)
    }
}

impl<T: Field> Field for Option<T> {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        self.as_ref().map_or(ValueRef::Absent, T::value)
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Absent => Some(None),
            given => T::from_value(given).map(Some),
        }
    }
}

impl<T: Field> Field for Vec<T> {
    #[inline]
    fn value(&self) -> ValueRef<'_> {
        ValueRef::List(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().map(T::from_value).collect()
    }
}

impl<T: Field> Field for Box<T> {
    fn value(&self) -> ValueRef<'_> {
        T::value(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Self::new)
    }
}

impl<T: Field> Field for BTreeMap<String, T> {
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Record(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Record(entries) = value else { return None };
        entries.iter().map(|(key, value)| Some((key.to_string(), T::from_value(value)?))).collect()
    }
}

/// Implements the traits for the tuple of the parts before each `,`.
macro_rules! tuples {
    ([$($index:tt $part:ident)*]) => {};
    ([$($index:tt $part:ident)*] $next_index:tt $next:ident, $($rest:tt)*) => {
        impl<$($part: Field,)* $next: Field> Field for ($($part,)* $next,) {
            fn value(&self) -> ValueRef<'_> {
                ValueRef::List(self)
            }

            fn from_value(value: &Value) -> Option<Self> {
                let Value::List(items) = value else { return None };
                Some(($($part::from_value(items.get($index)?)?,)* $next::from_value(items.get($next_index)?)?,))
            }
        }

        impl<$($part: Field,)* $next: Field> Items for ($($part,)* $next,) {
            fn count(&self) -> usize {
                $next_index + 1
            }

            fn item(&self, index: usize) -> ValueRef<'_> {
                [$(self.$index.value(),)* self.$next_index.value()][index]
            }
        }

        tuples!([$($index $part)* $next_index $next] $($rest)*);
    };
}

tuples!([] 0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H, 8 I, 9 J, 10 K, 11 L,);

impl<T: Field> Items for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> ValueRef<'_> {
        self[index].value()
    }
}

impl Items for List<Value> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> ValueRef<'_> {
        self[index].value()
    }
}

impl<T: Field> Entries for BTreeMap<String, T> {
    fn get(&self, key: &str) -> ValueRef<'_> {
        Self::get(self, key).map_or(ValueRef::Absent, T::value)
    }

    fn each_entry(&self, visit: &mut dyn FnMut(&str, ValueRef<'_>)) {
        self.iter().for_each(|(key, value)| visit(key, value.value()));
    }
}

impl Entries for List<(Text, Value)> {
    fn get(&self, key: &str) -> ValueRef<'_> {
        self.iter().find(|(name, _)| **name == *key).map_or(ValueRef::Absent, |(_, it)| it.value())
    }

    fn each_entry(&self, visit: &mut dyn FnMut(&str, ValueRef<'_>)) {
        self.iter().for_each(|(key, value)| visit(key, value.value()));
    }
}
