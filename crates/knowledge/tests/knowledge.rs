use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_api::DocumentState;
use baton_engine::Found;
use baton_knowledge::{Base, Bases, Searcher};
use baton_runtime::{Embedder, async_trait};

struct Library {
    root: tempfile::TempDir,
    base: Arc<Base>,
}

impl Library {
    fn of(documents: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let base = Base::new(&root.path().join("knowledge/own"), root.path());
        let library = Self { root, base };
        for (name, text) in documents {
            library.write(name, text);
        }
        library
    }

    fn path(&self, name: &str) -> PathBuf {
        self.base.folder().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn reopen(&mut self) {
        self.base = Base::new(self.base.folder(), self.root.path());
    }

    fn find(&self, query: &str) -> Vec<String> {
        // A busy machine may have made the last listing of the folder a slow one.
        self.base.note_change();
        sources(self.base.search(query, 5).unwrap())
    }

    fn index_files(&self) -> Vec<PathBuf> {
        let places = fs::read_dir(self.root.path().join(".knowledge-index")).unwrap();
        let files = places.flat_map(|place| fs::read_dir(place.unwrap().path()).unwrap());
        let paths = files.map(|file| file.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|end| end == "db"))
            .collect()
    }
}

fn sources(found: Found) -> Vec<String> {
    found.hits.into_iter().map(|hit| hit.source).collect()
}

/// A question, the text that answers it, and another in the same language.
#[rustfmt::skip]
const LANGUAGES: &[[&str; 3]] = &[
    ["Who approves travelling?", "Your manager approved all travel that costs more than the limit.", "The office is open on all working days, and who comes first unlocks it."],
    ["Wie hoch ist mein Urlaubsanspruch?", "Alle Beschäftigten haben einen Anspruch auf dreißig Tage Urlaub im Jahr.", "Wie hoch die Kosten sind, ist mit der Leitung vorher zu klären."],
    ["Reisekosten", "Die Reisekostenabrechnung muss innerhalb von vier Wochen eingereicht werden.", "Das Büro ist an allen Werktagen von acht bis achtzehn Uhr geöffnet."],
    ["securite", "Chaque salarié suit une formation à la sécurité au début de l'année.", "Les frais de déplacement sont remboursés à la fin de chaque mois."],
    ["¿Cuándo se pagan las facturas?", "Cada factura se paga dentro de los treinta días que siguen a su llegada.", "Cuando se cierra la oficina, las llaves se dejan en la recepción."],
    ["длительность отпусков", "Каждый сотрудник имеет право на ежегодный отпуск в двадцать восемь дней.", "Расходы на командировки возмещаются в конце каждого месяца."],
    ["إجازة", "يحق لكل موظف الحصول على الإجازة السنوية لمدة ثلاثين يوما", "يتم تعويض نفقات السفر في نهاية كل شهر"],
    ["छुट्टियाँ कितनी हैं", "हर कर्मचारी को साल में तीस दिन की छुट्टियाँ मिलती हैं।", "यात्रा का खर्च हर महीने के अंत में लौटाया जाता है।"],
    ["年假有几天？", "每位员工每年享有十五天带薪年假。", "出差费用在每月月底统一报销，当天可以到账。"],
    ["有給休暇は何日ですか", "社員は毎年二十日の有給休暇を取得できます。", "出張の費用は月末にまとめて精算されます。"],
    ["휴가는 며칠인가요", "모든 직원은 매년 십오 일의 유급 휴가를 받습니다.", "출장 비용은 매월 말에 정산됩니다."],
    ["ลาพักร้อนได้กี่วัน", "พนักงานทุกคนมีสิทธิ์ลาพักร้อนปีละสิบวัน", "ค่าเดินทางจะได้รับคืนทุกสิ้นเดือน"],
    ["hard hat", "Everybody on the site wears a hard hat at all times of the day.", "Parking on the site is hard."],
    ["IT rules", "Ask IT before you install anything on your laptop.", "The kitchen has a dishwasher, and whoever fills the machine starts the machine."],
];

#[test]
fn a_question_finds_its_answer_in_any_language_and_among_all_of_them() {
    let all = Library::of(&[]);
    for (number, [question, answer, other]) in LANGUAGES.iter().enumerate() {
        let alone = Library::of(&[("1.txt", other), ("2.txt", answer)]);
        assert_eq!(alone.find(question)[..1], ["2.txt"], "{question}");
        all.write(&format!("{number}/1.txt"), other);
        all.write(&format!("{number}/2.txt"), answer);
    }
    for (number, [question, ..]) in LANGUAGES.iter().enumerate() {
        assert_eq!(
            all.find(question)[0],
            format!("{number}/2.txt"),
            "{question}"
        );
    }
}

#[test]
fn a_query_is_only_words() {
    let library = Library::of(&[("a.txt", "To be or not to be, near the terms.")]);
    for query in ["", " ", "\"", "*", "-", "(", "\0", "zebra"] {
        assert_eq!(library.find(query), [""; 0], "{query}");
    }
    for query in [
        "NEAR(",
        "terms:\"x",
        "NOT",
        "to be",
        &"terms ".repeat(100_000),
    ] {
        assert_eq!(library.find(query), ["a.txt"]);
    }
}

#[test]
fn common_words_neither_hide_a_rare_one_nor_go_unheard() {
    let section = |words: &str| format!("# Part\n{words}{}\n", " filler".repeat(25));
    let text = section("apple").repeat(3_100) + &section("plum").repeat(3_300);
    let library = Library::of(&[
        ("many.md", &text),
        ("a.md", &section("quince pear")),
        ("b.md", &section("quince apple")),
    ]);
    assert_eq!(
        library.find("apple quince")[..3],
        ["b.md", "a.md", "many.md"]
    );
    assert_eq!(library.find("plum").len(), 5);
}

#[test]
fn the_index_follows_the_folder() {
    let mut library = Library::of(&[("a.txt", "Old walrus."), ("b.txt", "Steady heron.")]);
    assert_eq!(library.find("walrus"), ["a.txt"]);
    // Nothing tells the base, and the size stays.
    library.write("a.txt", "New badger.");
    assert_eq!(library.base.search("walrus", 5).unwrap(), Found::default());
    fs::rename(library.path("a.txt"), library.path("c.txt")).unwrap();
    assert_eq!(library.find("badger"), ["c.txt"]);
    fs::remove_file(library.path("c.txt")).unwrap();
    assert_eq!(library.base.search("badger", 5).unwrap(), Found::default());

    fs::remove_file(library.path("b.txt")).unwrap();
    library.reopen();
    assert_eq!(library.find("heron"), [""; 0]);
}

#[test]
fn an_index_is_kept_shared_with_nobody_and_made_anew_if_damaged() {
    let mut library = Library::of(&[("a.txt", "A walrus.")]);
    library.find("walrus");
    library.reopen();
    let state = library.base.documents().unwrap().remove(0).state;
    assert!(matches!(state, DocumentState::Indexed { passages: 1, .. }));
    let second = Base::new(library.base.folder(), library.root.path());
    assert_eq!(sources(second.search("walrus", 1).unwrap()), ["a.txt"]);
    drop(second);
    assert_eq!(library.index_files().len(), 2);

    for kept in [0, 4096] {
        library.reopen();
        for path in library.index_files() {
            let mut bytes = fs::read(&path).unwrap();
            bytes[kept..].fill(7);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(library.find("walrus"), ["a.txt"]);
    }

    let bases = Bases::new(Some(library.root.path()), library.root.path());
    assert!(bases.get("own").is_ok() && bases.get("../knowledge/own").is_err());
    fs::remove_dir_all(library.base.folder()).unwrap();
    bases.forget("own");
    assert_eq!(library.index_files().len(), 0);
}

#[test]
fn a_pdf_has_pages_and_what_cannot_be_read_is_named() {
    let library = Library::of(&[
        ("empty.txt", " "),
        (".hidden.txt", "invoice"),
        ("~$draft.docx", "invoice"),
        ("flow.yaml", "name: invoice"),
    ]);
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../documents/tests/samples");
    for name in ["chromium.pdf", "password.pdf"] {
        library.write(name, fs::read(format!("{samples}/{name}")).unwrap());
    }
    let Found { hits, notes } = library.base.search("invoice", 1).unwrap();
    assert_eq!(
        (&*hits[0].source, hits[0].page, hits[0].score),
        ("chromium.pdf", Some(1), 1.0)
    );
    assert_eq!(
        notes,
        ["`empty.txt` was not searched: it has no text. 1 more could not be read whole."]
    );
    assert_eq!(library.base.documents().unwrap().len(), 3);

    let library = Library::of(&[]);
    library.write(
        "half.pdf",
        fs::read(format!("{samples}/half-scan.pdf")).unwrap(),
    );
    let Found { hits, notes } = library.base.search("half", 1).unwrap();
    assert!(
        hits.len() == 1 && notes[0].contains("searched only in part: page"),
        "{notes:?}"
    );
}

/// It knows that a car is a vehicle.
#[derive(Default)]
struct Thesaurus {
    given: Mutex<Vec<String>>,
    is_down: bool,
}

#[async_trait]
impl Embedder for Thesaurus {
    fn name(&self) -> String {
        "thesaurus".to_owned()
    }

    fn id(&self) -> String {
        self.name()
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, String> {
        let vector = |text: &String| match text.contains("car") || text.contains("vehicle") {
            true => vec![0.9, 0.1],
            false => vec![-0.2, 0.7],
        };
        let vectors = texts.iter().map(vector).collect();
        self.given.lock().unwrap().extend(texts);
        (!self.is_down)
            .then_some(vectors)
            .ok_or("it is down".to_owned())
    }
}

#[tokio::test]
async fn embeddings_are_fused_in_and_made_only_for_what_has_changed() {
    let library = Library::of(&[
        ("a.txt", "Soup at noon."),
        ("b.txt", "The car is blue."),
        ("c.txt", "Tea."),
    ]);
    let with = |model: &Arc<Thesaurus>| Searcher {
        bases: Bases::new(None, library.root.path()),
        embedder: Some(model.clone()),
        patience: Duration::MAX,
    };
    let model = Arc::new(Thesaurus::default());
    let find = async |query| {
        sources(
            with(&model)
                .search_in(&library.base, query, 2)
                .await
                .unwrap(),
        )
    };
    assert_eq!(find("vehicle").await[0], "b.txt");
    let mut both = find("vehicle tea").await;
    both.sort();
    assert_eq!(both, ["b.txt", "c.txt"]);

    model.given.lock().unwrap().clear();
    library.write("a.txt", "A car for hire.");
    fs::remove_file(library.path("b.txt")).unwrap();
    library.base.note_change();
    assert_eq!(find("vehicle").await, ["a.txt", "c.txt"]);
    assert_eq!(
        *model.given.lock().unwrap(),
        ["a \nA car for hire.", "vehicle"]
    );

    let down = Arc::new(Thesaurus {
        is_down: true,
        ..Thesaurus::default()
    });
    for _ in 0..2 {
        let found = with(&down)
            .search_in(&library.base, "tea", 2)
            .await
            .unwrap();
        assert_eq!(
            found.notes,
            ["Only words were searched for, as it is down."]
        );
        assert_eq!(sources(found), ["c.txt"]);
    }
    assert_eq!(down.given.lock().unwrap().len(), 1);
}
