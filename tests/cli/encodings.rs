//! Byte-order marks, other encodings, gzip, and files that are not lists.

use crate::support::{A, B, gzip, numbered_urls, pageid, utf16le};

const LIST: &str = "a.com/é\r\nb.com/🦀\r\n";

#[test]
fn every_way_of_saving_a_list_gives_the_same_answers() {
    let marked = format!("\u{feff}{LIST}");
    let big_endian: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let (first, second) = LIST.as_bytes().split_at(7);
    let members = [gzip(first), gzip(""), gzip(second)].concat();
    for command in [&["id"][..], &["hash"], &["id", "--rules", "php"], &["short", "-w"]] {
        let clean = pageid(command, LIST);
        for saved in
            [marked.as_bytes(), &utf16le(&marked), &big_endian, &members, &gzip(utf16le(&marked))]
        {
            assert_eq!(pageid(command, saved).ok(), clean.ok());
        }
    }
}

#[test]
fn lists_with_marks_can_be_joined_by_cat() {
    assert_eq!(pageid(&[], "\u{feff}a.com\n\u{feff}b.com\n").ok(), format!("{A}\n{B}\n"));
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    assert_eq!(pageid(&["canon"], b"a.com/\xe9\n").says(1, "--encoding"), "\n");
    assert_eq!(pageid(&["canon", "--encoding", "latin1"], b"a.com/\xe9\n").ok(), "a.com/%c3%a9\n");
    assert_eq!(
        pageid(&["canon", "--encoding", "latin1"], "\u{feff}a.com/é\n").ok(),
        "a.com/%c3%a9\n"
    );
    pageid(&[], utf16le("a.com\n")).refuses("--encoding utf-16le");
    assert_eq!(pageid(&["--encoding", "utf-16le"], utf16le("a.com\n")).ok(), format!("{A}\n"));
    pageid(&["--encoding", "ebcdic"], "").refuses("encoding label");
}

#[test]
fn undecodable_bytes_never_merge_two_urls() {
    for command in ["id", "hash", "short"] {
        let run = pageid(&[command, "--encoding", "shift_jis"], b"a.com/\xfe\na.com/\xff\n");
        assert_eq!(run.says(1, "stdin:2: bytes that are not in the input's encoding"), "\n\n");
    }
}

#[test]
fn a_broken_gzip_is_named_after_its_whole_lines_are_answered() {
    let list = numbered_urls(0..30_000);
    let mut packed = gzip(&list);
    let run = pageid(&["unique"], &packed[..packed.len() / 2]);
    let kept = run.says(2, "the gzip data is cut off");
    assert!(list.starts_with(kept) && kept.ends_with("a=1\n"));
    run.says(2, &format!("stdin:{}: ", kept.lines().count() + 1));

    let checksum_at = packed.len() - 8;
    packed[checksum_at] ^= 1;
    pageid(&[], packed).says(2, "the gzip data is damaged");
}

#[test]
fn archives_and_workbooks_are_named() {
    for args in [&[][..], &["-c", "url"]] {
        pageid(args, b"PK\x03\x04\x14\0\x06\0").refuses("zip archive or an xlsx workbook");
    }
    pageid(&[], b"\xff\xfe\0\0a\0\0\0").refuses("UTF-32");
}

#[test]
fn gzip_may_end_in_zeros() {
    assert_eq!(pageid(&[], [gzip("a.com"), vec![0; 200_000]].concat()).ok(), format!("{A}\n"));
}

#[test]
fn every_command_names_what_it_cannot_read() {
    let big_endian: Vec<u8> =
        "https://a.com/x\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for args in [&["--rules", "php"][..], &["hash"], &["unique", "-c", "url"]] {
        pageid(args, b"BZh11AY&SY\x01").refuses("bzip2");
        pageid(args, b"\x50\x2a\x4d\x18\x04\0\0\0").refuses("zstd");
        pageid(args, utf16le("https://a.com/x\n")).refuses("UTF-16");
        pageid(args, &big_endian).refuses("UTF-16");
    }
}
