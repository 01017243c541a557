from django.contrib.postgres.fields import ArrayField
from django.db import models


class Book(models.Model):
    title = models.CharField(max_length=200)
    subjects = ArrayField(models.CharField(max_length=40), default=list)


class Member(models.Model):
    name = models.CharField(max_length=100)


class Loan(models.Model):
    book = models.ForeignKey(Book, on_delete=models.PROTECT)
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="loans")
    borrowed_on = models.DateField()
    returned_on = models.DateField(null=True)
