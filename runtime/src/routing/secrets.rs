//! Keeps keys out of messages, even when a server echoes them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The texts that must not be shown.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter value, such as `x` or `eu`, guards nothing and is found in every sentence.
    const SHORTEST: usize = 4;
    /// From this length, a secret does not stand within another word by chance.
    const DISTINCT: usize = 8;

    pub fn in_query(url: &http::Uri) -> Self {
        let mut secrets = Self::default();
        let pairs = url.query().unwrap_or_default().split('&');
        for (_, value) in pairs.filter_map(|pair| pair.split_once('=')) {
            secrets.add(value);
        }
        secrets
    }

    /// One value, and none of its parts.
    #[cfg(feature = "test")]
    pub fn whole(value: &str) -> Self {
        Self(
            [value.trim().to_owned()].into_iter().filter(|it| it.len() >= Self::SHORTEST).collect(),
        )
    }

    /// Also adds what follows a scheme such as `Bearer`, which a server can echo alone.
    pub fn add(&mut self, value: &str) {
        let value = value.trim();
        let token = value.rsplit_once(' ').map(|(_, token)| token);
        let long = [value].into_iter().chain(token).filter(|it| it.len() >= Self::SHORTEST);
        self.0.extend(long.map(str::to_owned));
    }

    /// Without the short ones. A dummy key such as `test` must not change a result.
    pub fn distinct(mut self) -> Self {
        self.0.retain(|secret| secret.len() >= Self::DISTINCT);
        self
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.hide(text) != text
    }

    /// Each secret as it stands in plain text, in JSON and in a URL, longest first.
    fn spellings(&self) -> Vec<String> {
        let mut spellings = Vec::new();
        for secret in &self.0 {
            let quoted = serde_json::Value::from(&**secret).to_string();
            let in_json = &quoted[1..quoted.len() - 1];
            let in_url = utf8_percent_encode(secret, IN_URL).to_string();
            let ascii = |unit: u16| match u8::try_from(unit) {
                Ok(byte @ ..128) => char::from(byte).to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            spellings.push(in_json.encode_utf16().map(ascii).collect());
            spellings.extend([secret.clone(), in_json.into(), in_json.replace('/', "\\/"), in_url]);
        }
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        spellings
    }

    pub fn hide(&self, text: &str) -> String {
        self.replace(text, "[hidden]")
    }

    pub fn replace(&self, text: &str, label: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.spellings() {
            let mut hidden = String::with_capacity(text.len());
            let mut rest = &*text;
            while let Some((before, after)) = rest.split_once(secret) {
                hidden += before;
                let is_in_word = hidden.ends_with(char::is_alphanumeric)
                    || after.starts_with(char::is_alphanumeric);
                let is_chance = is_in_word && secret.len() < Self::DISTINCT;
                hidden += if is_chance { secret } else { label };
                rest = after;
            }
            text = hidden + rest;
        }
        text
    }

    /// Whether the name that a server gives its model repeats a secret. That name is a result, so
    /// a dummy key such as `ollama`, or a header with a part of the `requested` name, must not count.
    pub fn are_in_model(&self, reported: &str, requested: &str) -> bool {
        let is_real = |secret: &str| {
            let is_word = secret.len() < 20 && !secret.contains(|c: char| c.is_ascii_digit());
            secret.len() >= Self::DISTINCT && !is_word && !requested.contains(secret)
        };
        self.0.iter().any(|secret| is_real(secret) && reported.contains(secret))
    }

    /// Words from outside, fit for a message: without secrets, on one line, and cut short.
    pub fn quote(&self, text: &str) -> String {
        const MOST_CHARACTERS: usize = 500;
        let hidden = self.hide(text);
        let words = hidden.split(|c: char| c.is_whitespace() || c.is_control());
        let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(MOST_CHARACTERS) {
            line.replace_range(end.., "…");
        }
        line
    }
}
