//! A proposition about the final state, over comparisons of any kind.

pub enum Condition<T> {
    Equal(T),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<T> Condition<T> {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn holds(&self, is_equal: &impl Fn(&T) -> bool) -> bool {
        match self {
            Self::Equal(comparison) => is_equal(comparison),
            Self::Not(inner) => !inner.holds(is_equal),
            Self::All(parts) => parts.iter().all(|part| part.holds(is_equal)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(is_equal)),
        }
    }

    pub fn comparisons(&self) -> Vec<&T> {
        match self {
            Self::Equal(comparison) => vec![comparison],
            Self::Not(inner) => inner.comparisons(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(Self::comparisons).collect()
            }
        }
    }

    pub fn try_map<U, E>(
        &self,
        map: &mut impl FnMut(&T) -> Result<U, E>,
    ) -> Result<Condition<U>, E> {
        let mut each =
            |parts: &[Self]| parts.iter().map(|part| part.try_map(map)).collect::<Result<_, E>>();
        Ok(match self {
            Self::All(parts) => Condition::All(each(parts)?),
            Self::Any(parts) => Condition::Any(each(parts)?),
            Self::Equal(comparison) => Condition::Equal(map(comparison)?),
            Self::Not(inner) => Condition::Not(inner.try_map(map)?.into()),
        })
    }
}
