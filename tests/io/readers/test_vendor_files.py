"""Real files against the answers that are kept beside them."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest
from pytest import approx

from pilehit.engine.errors import UserError
from pilehit.engine.setup import Sensor
from pilehit.engine.signals.parameters import recomputed_parameters
from pilehit.io.readers import Recording, read_strikes
from pilehit.io.readers.dta import DtaParser

# The answers' names, as ours and the factor to SI.
STORED = {
    "amplitude_db": ("amplitude_db", 1),
    "rise_time_us": ("rise_time_s", 1e-6),
    "duration_us": ("duration_s", 1e-6),
    "counts": ("counts", 1),
    "energy": ("marse", 1),
    "energy_eu": ("energy_j", 1e-18),
    "absolute_energy_aj": ("energy_j", 1e-18),
    "signal_strength_pvs": ("signal_strength_vs", 1e-12),
    "signal_strength_nvs": ("signal_strength_vs", 1e-9),
    "centroid_frequency_khz": ("centroid_hz", 1e3),
    "peak_frequency_khz": ("peak_frequency_hz", 1e3),
}


@pytest.fixture
def answers(shared_data):
    def of(name):
        folder = shared_data / "vendor" / name
        files = json.loads((folder / "expected.json").read_text())["files"]
        return [(Recording(folder / file), answer) for file, answer in files.items()]

    return of


def hits_of(recording):
    return [hit for strike in read_strikes(recording) for hit in strike.hits]


def peak(hit):
    return np.abs(hit.samples * hit.scale).max()


def check_hits(hits, answers):
    for hit, answer in zip(hits, answers, strict=False):
        assert (hit.channel, hit.crossing_s) == (
            answer["channel"],
            approx(answer["time_s"], abs=1e-8),
        )
        assert peak(hit) == approx(answer["waveform_peak_v_at_sensor"], rel=1e-5)
        for key in STORED.keys() & answer.keys():
            name, factor = STORED[key]
            assert hit.stored[name] / factor == approx(answer[key], rel=1e-5)


def check_dta(data, hits, answer):
    parser = DtaParser()
    parser.feed(data)
    assert (parser.settings.product, parser.ended) == (answer["product"], True)
    assert list(parser.settings.channels) == answer["channels_configured"]
    assert (
        datetime.fromtimestamp(parser.settings.started_at).isoformat() == answer["start_time_local"]
    )
    for hit in hits:
        lead = (hit.crossing_s - hit.start_s) * hit.rate_hz
        assert (hit.rate_hz, round(lead)) == (
            answer["sample_rate_hz"],
            answer["pretrigger_samples"],
        )
        assert len(hit.samples) == answer["samples_per_waveform"]
        assert hit.stored["threshold_db"] == answer["threshold_db"]


def test_express_8(answers):
    [(recording, answer)] = answers("mistras-express8")
    hits = hits_of(recording)
    assert (len(hits), recording.warnings) == (answer["hit_count"], [])
    check_hits(hits, answer["first_hits"])
    check_dta(recording.path.read_bytes(), hits, answer)
    for hit in hits:
        ours = recomputed_parameters(hit, Sensor(hit.channel))
        assert 0 < ours["amplitude_db"] - hit.stored["amplitude_db"] < 1


def test_micro_shm_holds_only_self_tests_which_decode_like_hits(answers):
    [(recording, answer)] = answers("mistras-microshm")
    assert hits_of(recording) == []
    assert "40 self-test pulses" in recording.warnings[0]
    data, at = bytearray(recording.path.read_bytes()), 0
    while at < len(data):
        place = at + 2 + (data[at + 2] == 173)
        data[place] = 1 if data[place] == 10 else data[place]
        at += 2 + int.from_bytes(data[at : at + 2], "little")
    hits = DtaParser().feed(bytes(data))
    assert len(hits) == answer["self_test_hit_count"]
    check_hits(hits, answer["first_self_test_hits"])
    check_dta(bytes(data), hits, answer)


def test_vallen(answers):
    (recording, answer), *others = answers("vallen")
    [strike] = read_strikes(recording)
    check_hits(strike.hits, answer["first_hits"])
    assert datetime.fromtimestamp(recording.started_at).isoformat() == answer["start_time_local"]
    for hit in strike.hits:
        ours = recomputed_parameters(hit, Sensor(hit.channel))
        assert ours["amplitude_db"] == approx(hit.stored["amplitude_db"], abs=0.04)
        assert ours["duration_s"] == approx(hit.stored["duration_s"], abs=0.3e-6)
        assert ours["energy_j"] / hit.stored["energy_j"] == approx(1, rel=1e-4)
    for recording, answer in others:
        hits = hits_of(recording)
        check_hits(hits, answer["waveforms"])
        assert [len(hit.samples) for hit in hits] == [w["samples"] for w in answer["waveforms"]]
        assert [(hit.crossing_s - hit.start_s) * 5e6 for hit in hits] == approx([500] * 4)


def test_aewin_text(answers):
    for recording, answer in answers("aewin-ascii"):
        [hit] = hits_of(recording)
        assert (hit.crossing_s, hit.rate_hz) == (answer["time_s"], answer["sample_rate_hz"])
        assert len(hit.samples) == answer["samples_per_waveform"]
        assert np.abs(hit.samples).argmax() == answer["waveform_peak_index"]
        assert peak(hit) == answer["waveform_peak_v_in_file"]
        assert hit.volts_per_unit(Sensor(1)) is None
        assert (
            datetime.fromtimestamp(recording.started_at).isoformat() == answer["start_time_local"]
        )


def test_scopes(answers):
    for recording, answer in answers("scope-csv"):
        hits = hits_of(recording)
        assert [sensor.name for sensor in recording.sensors.values()] == answer["channels"]
        assert [hit.samples[0] for hit in hits] == answer["first_values_v"]
        assert list(map(peak, hits)) == answer["peak_abs_v"]
        assert len(hits[0].samples) == answer["samples_per_waveform"]
        assert hits[0].rate_hz == answer["sample_rate_hz"]
        assert hits[0].start_s == approx(answer["first_time_s"])


def test_tdms(answers):
    for recording, answer in answers("tdms"):
        [strike] = read_strikes(recording)
        for hit, channel in zip(strike.hits, answer["channels"], strict=True):
            assert recording.sensors[hit.channel].name == channel["name"]
            assert (len(hit.samples), hit.rate_hz) == (
                channel["samples"],
                channel["sample_rate_hz"],
            )
            assert hit.samples[:3] == approx(channel["first_values"])
            assert peak(hit) == approx(channel["peak_abs"])
        start = datetime.fromisoformat(channel["start_time_utc"]).replace(tzinfo=UTC)
        assert strike.recorded_at == (None if start.year == 1904 else start.timestamp())


def test_a_cut_tdms_ends_with_its_shortest_channel(shared_data, tmp_path):
    data = (shared_data / "vendor/tdms/big_endian.tdms").read_bytes()
    (tmp_path / "cut.tdms").write_bytes(data[: len(data) * 7 // 10])
    assert [len(hit.samples) for hit in hits_of(Recording(tmp_path / "cut.tdms"))] == [2356] * 2


def test_a_tdms_scale_that_fuzzing_broke(shared_data, tmp_path):
    data = bytearray((shared_data / "vendor/tdms/raw1.tdms").read_bytes())
    data[2027], data[3462] = 0o73, 0o162
    (tmp_path / "a.tdms").write_bytes(data)
    with pytest.raises(UserError, match="not a readable TDMS file"):
        read_strikes(Recording(tmp_path / "a.tdms"))
