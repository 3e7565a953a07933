//! Batches with the files that LibreOffice really saves.

use include_commands_tests::{Folder, Program};

use crate::batch_rows::{Reports, prompts};

const COMMAND: &str = "== commands/x.md\n---\nargs.urgent.type = 'boolean'\nargs.price = { type = 'number', required = true }\n---\n\
                       {{#if args.urgent}}!{{/if}}{{ args.price }} {{ input }}";

/// A title, a header and two rows, with cells of real types.
const SHEET: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
  xmlns:x="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
  xmlns:s="urn:oasis:names:tc:opendocument:xmlns:style:1.0"
  xmlns:n="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"
  office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:automatic-styles><n:boolean-style s:name="N"><n:boolean/></n:boolean-style>
  <s:style s:name="B" s:family="table-cell" s:data-style-name="N"/></office:automatic-styles>
<office:body><office:spreadsheet><t:table t:name="Tickets">
<t:table-row><t:table-cell><x:p>Tickets, May</x:p></t:table-cell></t:table-row>
<t:table-row><t:table-cell/></t:table-row>
<t:table-row><t:table-cell><x:p>Input</x:p></t:table-cell><t:table-cell><x:p>Urgent</x:p></t:table-cell>
  <t:table-cell><x:p>Price</x:p></t:table-cell></t:table-row>
<t:table-row><t:table-cell><x:p>Café; "naïve",</x:p><x:p>5 €</x:p></t:table-cell>
  <t:table-cell t:style-name="B" office:value-type="boolean" office:boolean-value="true"/>
  <t:table-cell office:value-type="float" office:value="1.5"/></t:table-row>
<t:table-row><t:table-cell><x:p>Größe</x:p></t:table-cell>
  <t:table-cell t:style-name="B" office:value-type="boolean" office:boolean-value="false"/>
  <t:table-cell office:value-type="float" office:value="-1234.125"/></t:table-row>
</t:table></office:spreadsheet></office:body></office:document>"#;

/// Has LibreOffice, set to `locale`, open the file that `args` name and save it in `saved/`.
fn convert(folder: &Folder, locale: &str, format: &str, args: &[&str]) {
    let setting = format!(
        "<oor:items xmlns:oor='http://openoffice.org/2001/registry'><item oor:path='/org.openoffice.Setup/L10N'>\
         <prop oor:name='ooSetupSystemLocale' oor:op='fuse'><value>{locale}</value></prop></item></oor:items>"
    );
    folder.write("profile/user/registrymodifications.xcu", setting);
    let office = Program::new("soffice")
        .env("HOME", folder.join("profile"))
        .arg(format!("-env:UserInstallation=file://{}", folder.join("profile").display()))
        .args("--headless --convert-to")
        .arg(format)
        .args("--outdir saved");
    args.iter().fold(office, Program::arg).dir(folder).run().ok();
}

/// The format for the codes of a separator and of an encoding.
fn csv(separator: u8, encoding: u16) -> String {
    format!("csv:Text - txt - csv (StarCalc):{separator},34,{encoding}")
}

#[test]
#[ignore = "needs soffice"]
fn a_sheet_reads_the_same_in_each_locale_and_format() {
    let (utf8, utf16, windows) = (76, 65535, 1);
    let folder = Folder::new(COMMAND);
    folder.write("sheet.fods", SHEET);
    let run = |args: &str| Program::of(&folder, "x --dry-run --batch").args(args).run();
    for (locale, format, args, written) in [
        ("en-US", csv(b',', utf8), "", "TRUE,1.5"),
        ("en-US", csv(b'\t', utf16), "", "T\0R\0U\0E\0"),
        ("de-DE", csv(b',', utf8), "", "WAHR,\"1,5\""),
        ("de-DE", csv(b';', windows), "--encoding windows-1252", "WAHR;1,5"),
    ] {
        convert(&folder, locale, &format, &["sheet.fods"]);
        let saved = std::fs::read(folder.join("saved/sheet.csv")).unwrap();
        let saved = String::from_utf8_lossy(&saved);
        assert!(saved.contains(written), "{saved}");
        let ran = run(&format!("saved/sheet.csv {args}")).reports(0, "");
        assert_eq!(prompts(&ran), ["!1.5 Café; \"naïve\",\n5 €", "-1234.125 Größe"], "{saved}");
    }
    for format in ["xlsx", "xls", "ods"] {
        convert(&folder, "en-US", format, &["sheet.fods"]);
        run(&format!("saved/sheet.{format}")).fails(1, "is a workbook");
    }
}
