"""Office furniture, electronics, ornaments and things for hobbies."""
