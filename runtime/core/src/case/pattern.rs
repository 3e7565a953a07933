//! The regular expression of `matches`. The engine comes with the feature `schema`.

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub source: String,
    #[cfg(feature = "schema")]
    regex: std::sync::Arc<fancy_regex::Regex>,
}

#[cfg(feature = "schema")]
impl Pattern {
    /// Compiles `source`, or says what is wrong with it.
    pub fn new(source: &str, ignore_case: bool) -> Result<Self, String> {
        let composed = super::accents::composed(source);
        let regex = fancy_regex::RegexBuilder::new(&composed).case_insensitive(ignore_case).build();
        let regex = regex.map_err(|why| why.to_string())?;
        Ok(Self { source: source.to_owned(), regex: regex.into() })
    }

    /// A search that gives up has found nothing.
    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text).unwrap_or(false)
    }
}

#[cfg(not(feature = "schema"))]
impl Pattern {
    pub fn new(_: &str, _: bool) -> Result<Self, String> {
        Err("reading it needs the feature `schema` of `include-commands`".to_owned())
    }

    pub fn is_in(&self, _: &str) -> bool {
        false
    }
}
