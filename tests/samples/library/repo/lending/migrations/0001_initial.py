from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = (
        migrations.CreateModel(
            name="Book",
            fields=[
                ("id", models.BigAutoField(primary_key=True)),
                ("title", models.CharField(max_length=200)),
                ("subjects", ArrayField(models.CharField(max_length=40), default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(primary_key=True)),
                ("name", models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="Loan",
            fields=[
                ("id", models.BigAutoField(primary_key=True)),
                ("book", models.ForeignKey("lending.book", models.PROTECT)),
                (
                    "member",
                    models.ForeignKey("lending.member", models.CASCADE, related_name="loans"),
                ),
                ("borrowed_on", models.DateField()),
                ("returned_on", models.DateField(null=True)),
            ],
        ),
    )
