def normalise(postcode: str) -> str:
    compact = "".join(postcode.split()).upper()
    return f"{compact[:-3]} {compact[-3:]}"


def postcode_area(postcode: str) -> str:
    return normalise(postcode)[:2]
