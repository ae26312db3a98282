"""The words for the person with the hammer."""

from typing import NamedTuple

from pilehit.engine.setup import Setup
from pilehit.engine.site.plans import point_name, point_place
from pilehit.engine.site.sensor_check import TAPS, Finding
from pilehit.io.recording.news import Mode, Status

INVITATIONS = {
    Mode.NOISE: "first measure the noise",
    Mode.SENSOR_CHECK: "now check the sensors",
    Mode.STRIKING: "press Start",
}


class Prompt(NamedTuple):
    headline: str  # a word or two, to be read from five metres
    place: str = ""
    detail: str = ""


def prompt(status: Status, setup: Setup) -> Prompt:
    if status.unsaved:
        held = f"{status.unsaved} waiting in memory. Free some space and they are saved."
        return Prompt("STOP", status.fault, held)
    if status.fault:
        return Prompt("STOP", status.fault, "Trying again. Do not strike meanwhile.")
    if status.mode is Mode.NOISE:
        return Prompt("Quiet", "keep still", "measuring the noise")
    if status.mode is Mode.NOISE_TAP:
        return Prompt("Tap", "the pile once, anywhere", "the noise is read just before the tap")
    if status.mode is Mode.SENSOR_CHECK and status.sensor:
        tap = f"tap {status.taps + 1} of {TAPS}"
        return Prompt(status.sensor.title, "tap gently beside this sensor", tap)
    coverage, step = status.coverage, status.step
    if not coverage.plan:
        headline = "Recording" if status.mode is Mode.STRIKING else "Paused"
        return Prompt(headline, "no plan, so strikes stay unlabelled")
    if step is None:
        ahead = "now check the sensors again" if status.missing else "safe to pack up"
        return Prompt("Done", ahead, "further strikes stay unlabelled")
    planned, made = coverage.plan[step], coverage.accepted[step]
    name, place = point_name(planned.label), point_place(planned.label, setup.axes)
    if status.mode is not Mode.STRIKING:
        headline = "Paused" if coverage.is_begun else "Connected"
        return Prompt(headline, INVITATIONS[next_mode(status)], f"then {name}: {place}")
    count = f"strike {made + 1} of {planned.strikes}"
    return Prompt(name, place, count if made < planned.strikes else "complete: one more, or skip")


def next_mode(status: Status) -> Mode:
    """What comes next in the order of the day. Any step may be left out."""
    if status.coverage.is_begun:
        return Mode.SENSOR_CHECK if status.step is None and status.missing else Mode.STRIKING
    if status.findings:
        return Mode.STRIKING
    return Mode.SENSOR_CHECK if status.noise else Mode.NOISE


def packing_advice(status: Status) -> str:
    missing = [f"{status.unsaved} strikes are not saved"] * bool(status.unsaved) + status.missing
    return f"Still missing: {'; '.join(missing)}." if missing else "Safe to pack up."


def finding_text(finding: Finding) -> str:
    drift = "" if finding.drift_db is None else f", {finding.drift_db:+.0f} dB since the start"
    return f"{finding.sensor.title}: {finding.fault or f'good{drift}'}"
