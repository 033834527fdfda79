"""Runs cprof on a pseudo-terminal, and keeps the grid that a terminal of the `screen` family would show."""

import codecs
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import unicodedata

import support

SEQUENCE = re.compile(r"\x1b\[([?>]?)([\d;]*)([@-~])|\x1b[()][0-9A-B]|\x1b([=>78MEc])|([^\x1b])", re.S)
UP, DOWN, RIGHT, LEFT = (f"\x1bO{letter}" for letter in "ABCD")
ESCAPE, ENTER = "\x1b", "\r"


class Screen:
    def __init__(self, case, command, env, size=(24, 80), stdin=None):
        self.case, self.unread, self.received = case, "", ""
        self.decoder = codecs.getincrementaldecoder("utf-8")()
        self.fd, self.other = os.openpty()
        self.modes, self.style = set(), {}
        self.resize(*size)
        self.old_settings = termios.tcgetattr(self.other)
        self.process = subprocess.Popen(
            command, stdin=stdin or self.other, stdout=self.other, stderr=self.other, env=env,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
        case.addCleanup(self.stop)

    def stop(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)
        os.close(self.other)

    def resize(self, height, width):
        self.height, self.width, self.region = height, width, (0, height - 1)
        self.cells, self.row, self.column = [self.blank() for _ in range(height)], 0, 0
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def blank(self):
        return [(" ", {})] * self.width

    def scroll(self, top, count):
        """Moves the rows from `top` to the end of the region up, or down for a negative count."""
        rows = self.cells[top:self.region[1] + 1]
        fresh = [self.blank() for _ in range(min(abs(count), len(rows)))]
        self.cells[top:self.region[1] + 1] = rows[count:] + fresh if count > 0 else fresh + rows[:count]

    def put(self, character):
        if character == "\r":
            self.column = 0
        elif character == "\n":
            self.scroll(self.region[0], 1) if self.row == self.region[1] else None
            self.row += self.row != self.region[1]
        elif character in "\b\t":
            self.column = max(self.column - 1, 0) if character == "\b" else self.column // 8 * 8 + 8
        elif character >= " ":
            if self.column >= self.width:
                self.put("\r"), self.put("\n")
            for part in [character] + [""] * (unicodedata.east_asian_width(character) in "WF"):
                self.cells[self.row][min(self.column, self.width - 1)] = part, self.style
                self.column += 1

    def set_style(self, numbers):
        self.style = dict(self.style)
        while numbers:
            number = numbers.pop(0)
            layer = "ink" if number < 40 else "paper"
            if number in (38, 48):
                self.style[layer], numbers = numbers[1], numbers[2:]
            elif number in (39, 49):
                self.style.pop(layer, None)
            elif number >= 30:
                self.style[layer] = number % 10
            elif number > 20:
                self.style.pop(number - 20, None)
            else:
                self.style = self.style | {number: True} if number else {}

    def obey(self, private, arguments, letter):
        numbers = [int(part or 0) for part in arguments.split(";")]
        count, line = max(numbers[0], 1), self.cells[self.row]
        if private:
            self.modes = self.modes | set(numbers) if letter == "h" else self.modes - set(numbers)
        elif letter == "m":
            self.set_style(numbers)
        elif letter == "H":
            self.row, self.column = count - 1, max((numbers + [1])[1], 1) - 1
        elif letter in "ABdCDG":
            self.row = {"A": self.row - count, "B": self.row + count, "d": count - 1}.get(letter, self.row)
            self.column = {"C": self.column + count, "D": min(self.column, self.width - 1) - count,
                           "G": count - 1}.get(letter, self.column)
        elif letter in "KJ":
            part = slice(self.column + 1) if numbers[0] else slice(self.column, None)
            line[part] = self.blank()[part]
            for row in range(self.row + 1, self.height if letter == "J" else 0):
                self.cells[row] = self.blank()
        elif letter in "P@":
            rest = line[self.column + count:] + self.blank() if letter == "P" else self.blank()[:count] + line[self.column:]
            line[self.column:] = rest[:self.width - self.column]
        elif letter in "MLST":
            self.scroll(self.row if letter in "ML" else self.region[0], count if letter in "MS" else -count)
        elif letter == "r":
            self.region = count - 1, (numbers + [self.height])[1] - 1
        self.row = min(self.row, self.height - 1)

    def read(self, timeout):
        if not select.select([self.fd], [], [], timeout)[0]:
            return False
        text = self.decoder.decode(os.read(self.fd, 1 << 16))
        self.received, self.unread, at = self.received + text, self.unread + text, 0
        while found := SEQUENCE.match(self.unread, at):
            at = found.end()
            if found[3]:
                self.obey(*found.group(1, 2, 3))
            elif found[4] == "M":
                self.scroll(self.region[0], -1) if self.row == self.region[0] else None
                self.row -= self.row != self.region[0]
            elif found[5]:
                self.put(found[5])
        self.unread = self.unread[at:]
        return True

    def text(self):
        return "\n".join("".join(character for character, _ in row).rstrip() for row in self.cells)

    def until(self, condition):
        while not (result := condition()):
            if not self.read(support.TIMEOUT):
                self.case.fail(f"the screen stayed as it is:\n{self.text()}")
        return result

    def press(self, keys, *patterns):
        """Sends the keys, and waits until each pattern is on the screen. Returns the last match."""
        os.write(self.fd, keys.encode())
        def matches():
            found = [re.search(pattern, self.text(), re.M) for pattern in patterns]
            return all(found) and found[-1]
        return self.until(matches) if patterns else None

    def place_of(self, text):
        """The row and column at which the text first starts."""
        for row, cells in enumerate(self.cells):
            for column in range(self.width):
                if cells[column][0] and "".join(character for character, _ in cells[column:]).startswith(text):
                    return row, column
        return self.case.fail(f"{text!r} is not in:\n{self.text()}")

    def style_of(self, text):
        row, column = self.place_of(text)
        return self.cells[row][column][1]

    def is_restored(self):
        """Whether the usual screen, the cursor, the keys, the mouse and the line discipline are as they were."""
        return self.modes & {1, 25, 1000, 1049} == {25} and termios.tcgetattr(self.other) == self.old_settings

    def finish(self, keys="q"):
        """Returns the exit status, and what was printed after the full screen was left."""
        self.press(keys)
        self.until(lambda: 1049 not in self.modes)
        status = self.process.wait(support.TIMEOUT)
        while self.read(0):
            continue
        self.case.assertTrue(self.is_restored(), self.modes)
        last = self.received.rpartition("\x1b[?1049l")[2]
        return status, "".join(found[5] or "" for found in SEQUENCE.finditer(last)).strip()
