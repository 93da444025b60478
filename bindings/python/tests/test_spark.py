import subprocess
import sys


def test_the_recipe_equals_the_binary(example, binary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    options = "--master local[2] --conf spark.sql.files.maxPartitionBytes=50000 pyspark-shell"
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", f"--conf spark.ui.enabled=false {options}")
    urls = [f"http://A.com/{n % 7001}?b=é&utm_id={n}" for n in range(10_000)]
    # These two share an ID.
    urls += ["/bad", "", "example.com/ffbahkplejclnbpj", "example.com/fdofhjmdikmjeekg"]
    (tmp_path / "urls.txt").write_text("\n".join(urls))

    recipe = example("mapInArrow")
    assert recipe["urls"].rdd.getNumPartitions() > 2
    stored = recipe["spark"].read.parquet("pages.parquet").collect()
    recipe["spark"].stop()

    def run(*arguments):
        command = [binary, *arguments, "--strip-tracking", "--skip-invalid", "-i", "urls.txt"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    expected = set(zip(map(int, run("id", "-f", "signed")), run("canon"), strict=True))
    assert sorted((page.id, page.canonical) for page in stored) == sorted(expected)
    assert len(stored) == 7003
