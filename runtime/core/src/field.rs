//! Between the fields of generated structs and untyped values.

use crate::{Bounded, Items, List, Value, ValueRef};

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
            Self::Switch(on) => ValueRef::Switch(*on),
            Self::List(items) => ValueRef::List(items),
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

impl<T: Field> Items for Vec<T> {
    fn item(&self, index: usize) -> Option<ValueRef<'_>> {
        self.get(index).map(T::value)
    }
}

impl Items for List<Value> {
    fn item(&self, index: usize) -> Option<ValueRef<'_>> {
        self.get(index).map(Value::value)
    }
}
