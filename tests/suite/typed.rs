//! The generated structs.

use std::path::Path;

use include_commands::{Bounded, Command, Role, Upload};
use include_commands_core::read::{Options, read_folder};

use crate::fixture::{
    self, COMMANDS, Classify, Greet, Kinds, KindsLang, Migrate, Transcribe, Translate, Unset,
};

mod built {
    include_commands::include_generated!("fixture/commands");
}

#[test]
fn the_macro_the_builder_and_the_reader_agree() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut read = read_folder(root, Path::new("fixture/commands"), &Options::default()).set;
    read.package = COMMANDS.package.clone();
    assert_eq!(read.commands.len(), 23);
    assert_eq!(COMMANDS, *read);
    assert_eq!(built::COMMANDS, *read);
}

#[test]
fn the_builder_writes_readable_code() {
    let code = include_str!(concat!(env!("OUT_DIR"), "/fixture_2fcommands.commands.rs"));
    snapbox::assert_data_eq!(code, snapbox::file!["../snapshots/fixture.rs.txt"].raw());
}

#[test]
fn values_go_in_as_they_are() {
    let prompt = Translate { language: " {{ input }} ".into() }.render("\"{{ args.language }}\"\n");
    assert_eq!(prompt.text(), "Translate into  {{ input }} : \"{{ args.language }}\"\n");
    assert_eq!(prompt.to_string(), prompt.text());
    assert_eq!(prompt.spec(), Translate::SPEC);
}

#[test]
fn a_large_owned_input_gives_the_prompt_its_buffer() {
    let mut input = String::with_capacity(1 << 20);
    input.push_str(&"é".repeat(100_000));
    let (expected, buffer) = (Translate::new("Dutch").render(&input), input.as_ptr());
    let prompt = Translate::new("Dutch").render(input);
    assert_eq!(prompt, expected);
    assert_eq!(prompt.text().as_ptr(), buffer);
}

#[test]
fn defaults_fill_the_system_message_the_examples_and_the_body() {
    let prompt = Kinds::new().render();
    let messages: Vec<_> = prompt.messages().iter().map(|it| (it.role, it.content)).collect();
    let body = "level -1, loud false\nno count\nplease <2><3>\n${{ matrix.os }} {{ open";
    let lead = [
        (Role::System, "Keep {{ braces }}.\nSpeak C++."),
        (Role::User, "Count to -1"),
        (Role::Assistant, "1"),
    ];
    assert_eq!(messages, [&lead[..], &[(Role::User, body)]].concat());
}

#[test]
fn blocks_follow_their_arguments() {
    let kinds = Kinds {
        lang: KindsLang::CSharp,
        level: Bounded::of::<9>(),
        count: Some(0),
        r#type: Some("text ".into()),
        loud: true,
        polite: false,
        tag: vec!["a".into(), "b".into()],
        size: Vec::new(),
    };
    assert_eq!(
        kinds.render().text(),
        "level 9, loud true\ncount 0\n- a!\n- b!\ntext none\n${{ matrix.os }} {{ open"
    );
}

#[test]
fn every_value_of_an_enum_has_a_variant_that_spells_it() {
    let spelled: Vec<_> = KindsLang::ALL.iter().map(ToString::to_string).collect();
    assert_eq!(spelled, ["C", "C++", "C#", "1", "", "self", "a-b", "a_b"]);
    assert!(KindsLang::ALL.iter().all(|lang| lang.as_str().parse() == Ok(*lang)));
    assert!(
        "c".parse::<KindsLang>().unwrap_err().to_string().starts_with("expected one of `C`, `C++`")
    );
}

#[test]
fn a_bounded_integer_holds_nothing_outside_its_range() {
    assert_eq!(Bounded::<-3, 9>::new(-3).map(Bounded::get), Ok(-3));
    assert_eq!(
        "10".parse::<Bounded<-3, 9>>().unwrap_err().to_string(),
        "expected a whole number from -3 to 9"
    );
}

#[test]
fn a_variable_is_read_when_rendering() {
    assert_eq!(Greet.render().unwrap().text(), "Hello from include-commands-tests");
    assert_eq!(Unset.render("x").unwrap_err().name, "FIXTURE_UNSET");
}

#[test]
fn a_schema_goes_into_the_prompt_compact_and_in_its_own_order() {
    let schema = r#"{"type":"object","properties":{"name":{"type":"string"},"age":{"type":"number","minimum":0.10}},"required":["name"]}"#;
    assert_eq!(Classify.render("x").text(), format!("{schema} x"));
}

#[test]
fn any_ordinary_file_name_has_a_struct() {
    let specs = [
        (fixture::Move::SPEC, "move"),
        (fixture::Self_::SPEC, "self"),
        (fixture::_01Plan::SPEC, "01-plan"),
        (fixture::SpeckitPlan::SPEC, "speckit.plan"),
        (fixture::배포::SPEC, "배포"),
        (fixture::String::SPEC, "string"),
        (fixture::Commands_::SPEC, "commands"),
        (fixture::r#type::Match::SPEC, "type/match"),
    ];
    specs.into_iter().for_each(|(spec, name)| assert_eq!(&*spec.name, name));
    assert_ne!(
        fixture::Commands::GitReview(fixture::GitReview),
        fixture::Commands::Git_Review(fixture::git::Review)
    );
}

#[test]
fn a_claude_command_has_a_field_for_each_name_and_variable() {
    let migrate =
        Migrate { issue: "7".into(), target_branch: "a b".into(), project_dir: "/app".into() };
    assert_eq!(migrate.render().text(), "Move 7 to a b in /app (7 a b), as 7 asks");
    assert_eq!(fixture::Git.render(" 'a b' ").text(), "Show the state of 'a b'");
}

#[test]
fn a_recording_travels_beside_its_hint() {
    let prompt = Transcribe.render(Upload::new("a.wav", *b"RIFF"));
    assert_eq!((prompt.text(), &prompt.upload().unwrap().bytes[..]), ("Names: Ada", &b"RIFF"[..]));
}
