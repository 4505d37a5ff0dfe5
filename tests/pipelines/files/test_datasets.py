import pytest

from pipelines.core.box import Box
from pipelines.core.errors import InputError
from pipelines.files.datasets import Example, read_boxes, read_dataset


def lay(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def indexed(folder, index):
    return lay(folder, {"index.csv": index, "x/1.jpg": "", "x/é 2.jpg": ""})


@pytest.mark.parametrize(
    "index",
    [
        "path,label,person\nx/1.jpg,07,ann\nx/é 2.jpg,b,\n",
        "\ufeffpath,label,person\r\nx\\1.jpg,07,ann\r\nx\\é 2.jpg,b\r\n,,\r\n",
        "My photos;;\n\nPath;Label;Person\nx/1.jpg;07;ann\n\nx/é 2.jpg;b;",
        "label\tnote\tpath\tperson\n07\thello, there\tx/1.jpg\tann\nb\t\tx/é 2.jpg\t\n",
        '"path", "label", "person"\n"x/1.jpg", "07", "ann" \n# later\n x/é 2.jpg , b ,\n',
    ],
    ids=["plain", "windows", "spreadsheet", "tabs", "typed"],
)
def test_an_index_reads_the_same_however_it_was_saved(tmp_path, index):
    assert read_dataset(indexed(tmp_path, index)) == [
        Example(tmp_path / "x/1.jpg", "07", "ann"),
        Example(tmp_path / "x/é 2.jpg", "b"),
    ]


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ("file,class\nx/1.jpg,a", "needs a header line"),
        ("path,label\n", "lists no examples"),
        ("path,label\nx/1.jpg,a\nx/3.jpg,b", "line 3.*3.jpg does not exist"),
        ("path,label\nx/1.jpg,", "line 2: the label is empty"),
        ("path,label\nx/1.jpg,a,b", "line 2: more cells"),
        ("path,label,label\nx/1.jpg,a,b", "two columns named label"),
        ("path,label\nx/1.jpg,Fist\nx/é 2.jpg,fist", "differ only in case"),
        ("path,label\nx/1.jpg,a\nx/1.jpg,b", "line 3.*listed already"),
        ('path,label\nx/1.jpg,"a\nb"', "not one line"),
        ("path,label\nx/é 2.jpg,a".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_faulty_index_is_refused_with_the_cause(tmp_path, index, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(indexed(tmp_path, index))


def test_subfolders_name_the_labels_and_litter_is_ignored(tmp_path):
    litter = ["a/.DS_Store", "a/Thumbs.db", "a/1.txt", "__MACOSX/a.jpg", ".git/x.jpg", "README.md"]
    lay(tmp_path, dict.fromkeys(["a/1.jpg", "b/clip/001.png", "b/2.jsonl.gz", *litter], ""))
    found = [(example.label, example.path.name) for example in read_dataset(tmp_path)]
    assert found == [("a", "1.jpg"), ("b", "2.jsonl.gz"), ("b", "clip")]


def test_a_folder_that_is_no_data_set_says_what_one_is(tmp_path):
    with pytest.raises(InputError, match=r"needs index\.csv, or a subfolder"):
        read_dataset(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        read_dataset(tmp_path / "absent")


def test_ipn_hand_gives_the_parts_of_the_videos_that_are_present(tmp_path):
    files = {
        "annotations/Annot_TrainList.txt": "1CM1_4_R__229,D0X,1,1,30,30\n1CM1_4_R__229,G05,8,31,90,60",
        "annotations/Annot_TestList.txt": "4CM11_7_R__35,B0B,3,1,15,15\n9_9_R__1,G01,4,1,9,9",
        "videos/1CM1_4_R__229.avi": "",
        "frames/4CM11_7_R__35/4CM11_7_R__35_000001.jpg": "",
    }
    found = [(e.path.name, e.label, e.person, e.span, e.split) for e in read_dataset(lay(tmp_path, files))]
    assert found == [
        ("1CM1_4_R__229.avi", "none", "1CM1_4", (0, 1), "train"),
        ("1CM1_4_R__229.avi", "swipe_left", "1CM1_4", (1, 3), "train"),
        ("4CM11_7_R__35", "two", "4CM11_7", (0, 0.5), "test"),
    ]


def test_jester_gives_folders_of_frames_under_handcues_names(tmp_path):
    files = {
        "jester-v1-train.csv": "1;Swiping Left\n2;Doing other things\n99;Thumb Up\n",
        "jester-v1-validation.csv": "3;Zooming In With Full Hand\n",
    } | {f"20bn-jester-v1/{number}/00001.jpg": "" for number in (1, 2, 3)}
    found = [(e.path.name, e.label, e.fps, e.split) for e in read_dataset(lay(tmp_path, files))]
    assert found == [("1", "swipe_left", 12, "train"), ("2", "none", 12, "train"), ("3", "open", 12, "test")]


@pytest.mark.parametrize("names", [{"classes.txt": "on\r\n1\r\n"}, {"data.yaml": "names:\n  0: on\n  1: 1\n"}])
def test_a_yolo_set_labels_each_photo_by_its_largest_box(tmp_path, names):
    files = {
        "images/train/a.jpg": "",
        "labels/train/a.txt": "0 .2 .2 .1 .1\n1 0.5 0.5 0.4 0.6\n",
        "images/val/b.jpg": "",
        "labels/val/b.txt": "",
    }
    first, second = read_dataset(lay(tmp_path, files | names))
    assert [(first.label, first.split), (second.label, second.split)] == [("1", "train"), ("none", "test")]
    assert read_boxes(first) == [Box("on", 0.2, 0.2, 0.1, 0.1), Box("1", 0.5, 0.5, 0.4, 0.6)]


def test_boxes_without_names_go_by_number_or_by_the_index(tmp_path):
    [example] = read_dataset(lay(tmp_path, {"a.jpg": "", "a.txt": "3 .5 .5 .2 .2"}))
    assert example.label == "3"
    [example] = read_dataset(lay(tmp_path, {"index.csv": "path,label\na.jpg,fist"}))
    assert [box.label for box in read_boxes(example)] == ["fist"]


@pytest.mark.parametrize(
    ("line", "cause"), [("0 50 50 20 20", "fractions"), ("0 .5 .5 .2", "five numbers"), ("2 .5 .5 .2 .2", "class 2")]
)
def test_a_faulty_box_is_refused_by_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"a.txt, line 1.*{cause}"):
        read_dataset(lay(tmp_path, {"classes.txt": "a\nb", "a.jpg": "", "a.txt": line}))
